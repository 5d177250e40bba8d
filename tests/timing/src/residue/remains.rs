//! Copying what a use of a key has left in memory and in the registers.

use std::{arch::asm, fs::File, hint::black_box, ops::Range, os::unix::fs::FileExt};

use super::heap;

/// How far down each stack is read.
const DEPTH: usize = 512 * 1024;

/// Room for the calls that read the stack, so that they overwrite nothing of the signer's.
const GAP: usize = 8192;

/// The state of the vector registers, as the CPU saves it.
#[repr(align(64))]
struct Registers([u8; 4096]);

/// What one thread holds.
pub struct Thread {
    pub stack: Vec<u8>,
    pub registers: Vec<u8>,
}

pub struct Remains {
    /// What the use returned.
    pub shown: Vec<u8>,
    /// The thread that called the signer.
    pub caller: Thread,
    /// Every block that was allocated, freed or not.
    pub heap: Vec<u8>,
}

/// Runs `work` on this thread, on a clean stack.
#[inline(never)]
pub fn of(work: &dyn Fn() -> Vec<u8>) -> Remains {
    let mut registers = Registers([0; _]);
    clear_stack();
    let (shown, blocks) = heap::record(|| below_a_gap(work, &mut registers));
    let stack = read_stack(stack_pointer() - GAP);
    Remains {
        shown,
        caller: Thread {
            stack,
            registers: registers.0.to_vec(),
        },
        heap: read(blocks),
    }
}

/// The threads of rayon's pool, which must be idle.
#[cfg(feature = "host")]
pub fn of_pool() -> Vec<Thread> {
    use std::sync::{LazyLock, Mutex};

    /// Above the frame of any job. They are found once, as a job overwrites a little of the last.
    static TOPS: LazyLock<Vec<usize>> =
        LazyLock::new(|| rayon::broadcast(|_| stack_pointer() + 1024));

    let stacks: Vec<_> = TOPS.iter().map(|&top| read_stack(top)).collect();
    let saved = Vec::from_iter(TOPS.iter().map(|_| Mutex::new(Registers([0; _]))));
    rayon::broadcast(|thread| save(&mut saved[thread.index()].lock().unwrap()));
    let registers = saved.iter().map(|saved| saved.lock().unwrap().0.to_vec());
    let threads = stacks.into_iter().zip(registers);
    Vec::from_iter(threads.map(|(stack, registers)| Thread { stack, registers }))
}

#[cfg(not(feature = "host"))]
pub fn of_pool() -> Vec<Thread> {
    Vec::new()
}

#[inline(never)]
fn below_a_gap(work: &dyn Fn() -> Vec<u8>, registers: &mut Registers) -> Vec<u8> {
    let gap = [0u8; GAP];
    black_box(&gap);
    let shown = work();
    save(registers);
    black_box(&gap);
    shown
}

#[inline(never)]
fn clear_stack() {
    black_box(&mut [0u8; DEPTH + 2 * GAP]);
}

#[inline(always)]
fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: this only reads a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack)) };
    pointer
}

fn save(registers: &mut Registers) {
    /// The parts of the state: SSE, AVX, and the three of AVX-512.
    const PARTS: u32 = 0b1110_0110;
    let to = registers.0.as_mut_ptr();
    // SAFETY: the CPU has the instruction, and what it saves takes at most 2,696 aligned bytes.
    unsafe {
        // Without `std`, the signer cannot learn of the wider registers.
        if cfg!(feature = "host") && is_x86_feature_detected!("xsave") {
            asm!("xsave [{}]", in(reg) to, in("eax") PARTS, in("edx") 0, options(nostack));
        } else {
            asm!("fxsave [{}]", in(reg) to, options(nostack));
        }
    }
}

fn read_stack(top: usize) -> Vec<u8> {
    let top = top.next_multiple_of(64);
    let stack = read(top - DEPTH..top);
    let is_unused = stack[..4096].iter().all(|&byte| byte == 0);
    assert!(is_unused, "a stack is deeper than what is read of it");
    stack
}

/// The kernel does the copying, so nothing passes through this thread's registers. The copy
/// starts at a multiple of 64, and so keeps the alignment of vectors.
fn read(addresses: Range<usize>) -> Vec<u8> {
    let start = addresses.start / 64 * 64;
    let mut bytes = vec![0; addresses.end - start];
    let memory = File::open("/proc/self/mem").unwrap();
    memory.read_exact_at(&mut bytes, start as u64).unwrap();
    bytes
}
