//! An allocator that can keep every block as it was when it was freed.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    ops::Range,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

/// Only the pages that are used take memory.
const ARENA_BYTES: usize = 1 << 31;

/// The arena's address, or 0, and that of its first byte that was never handed out.
static START: AtomicUsize = AtomicUsize::new(0);
static NEXT: AtomicUsize = AtomicUsize::new(0);
/// Where the latest recording starts.
static RECORDED_FROM: AtomicUsize = AtomicUsize::new(0);
static IS_RECORDING: AtomicBool = AtomicBool::new(false);

struct Recorder;

#[global_allocator]
static ALLOCATOR: Recorder = Recorder;

// SAFETY: a block is either the system's, or a part of the arena that is handed out only once.
// Growing a block always moves it, as any allocator may.
unsafe impl GlobalAlloc for Recorder {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !IS_RECORDING.load(SeqCst) {
            return unsafe { System.alloc(layout) };
        }
        let room = layout.size() + layout.align();
        let free = NEXT.fetch_add(room, SeqCst);
        if free + room > START.load(SeqCst) + ARENA_BYTES {
            return std::ptr::null_mut();
        }
        free.next_multiple_of(layout.align()) as *mut u8
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !(START.load(SeqCst)..NEXT.load(SeqCst)).contains(&(block as usize)) {
            unsafe { System.dealloc(block, layout) }
        }
    }
}

/// Runs `work`, and gives the addresses of all that any thread allocated meanwhile.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Range<usize>) {
    if START.load(SeqCst) == 0 {
        // SAFETY: the size is not zero.
        let arena = unsafe { System.alloc_zeroed(Layout::new::<[u8; ARENA_BYTES]>()) };
        assert!(!arena.is_null(), "no room for the arena");
        START.store(arena as usize, SeqCst);
        NEXT.store(arena as usize, SeqCst);
    }
    RECORDED_FROM.store(NEXT.load(SeqCst), SeqCst);
    IS_RECORDING.store(true, SeqCst);
    let result = work();
    IS_RECORDING.store(false, SeqCst);
    (result, recorded())
}

fn recorded() -> Range<usize> {
    RECORDED_FROM.load(SeqCst)..NEXT.load(SeqCst)
}

/// Flips a bit in each copy of these nodes of `n` bytes in the recording, as faulty memory would.
pub fn damage(nodes: &[u8], n: usize) {
    let blocks = recorded();
    // On a thread of its own, so that this one's registers and stack see none of the heap.
    super::apart(|| {
        for at in (blocks.start..blocks.end - n).map(|at| at as *mut u8) {
            // SAFETY: this lies in the arena, and the signer is waiting.
            unsafe {
                let is_here = |node: &[u8]| (0..n).all(|i| at.add(i).read_volatile() == node[i]);
                if nodes.chunks(n).any(is_here) {
                    at.write_volatile(at.read_volatile() ^ 1);
                }
            }
        }
    });
}
