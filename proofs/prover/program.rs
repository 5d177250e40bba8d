//! A file as the node's loader and decoder see it. Symbols and sections are never read.

use std::ops::Range;

use ckb_vm::decoder::{Decoder, build_decoder};
use ckb_vm::instructions::{Itype, Stype, Utype, extract_opcode, instruction_length, insts};
use ckb_vm::machine::{VERSION1, VERSION2};
use ckb_vm::memory::{FLAG_EXECUTABLE, FLAG_FREEZED};
use ckb_vm::registers::{RA, ZERO};
use ckb_vm::{
    Bytes, CoreMachine, DefaultCoreMachine, FlatMemory, ISA_B, ISA_IMC, ISA_MOP, Instruction,
    Memory, RISCV_MAX_MEMORY, RISCV_PAGE_SHIFTS, RISCV_PAGESIZE, SupportMachine, WXorXMemory,
};

/// Why a proof failed.
pub type Result<T> = std::result::Result<T, String>;
pub type Core = DefaultCoreMachine<u64, WXorXMemory<FlatMemory<u64>>>;

/// As the node sets them for `data1`, `data2` and `type` scripts.
pub const ISA: u8 = ISA_IMC | ISA_B | ISA_MOP;
pub const VERSIONS: [u32; 2] = [VERSION1, VERSION2];

/// The shortest kernel has 1,200 instructions. Compiled C jumps or returns much sooner.
const KERNEL_LENGTH: usize = 1000;

/// Instructions up to the next jump or return. All this only guides the search: a proof holds
/// for what runs from `code.start`, wherever that leads.
#[derive(Clone, Default)]
pub struct Stretch {
    pub code: Range<u64>,
    pub length: usize,
    /// Where branches go back to. An inner loop comes before the one around it.
    pub loops: Vec<u64>,
    /// What it calls with another link register than C's.
    pub subroutines: Vec<u64>,
    /// The addresses that it makes with `auipc` and `addi`.
    pub addresses: Vec<u64>,
}

pub struct Program {
    pub core: Core,
    pub decoder: Decoder,
    /// Where the jumps of the latest proof have led.
    pub jumped_to: Vec<u64>,
}

impl Program {
    pub fn load(file: &Bytes, version: u32) -> Result<Self> {
        let mut core = Core::new(ISA, version, u64::MAX);
        let loaded = core.load_elf(file, true);
        loaded.map_err(|error| format!("CKB-VM cannot load it: {error}"))?;
        Ok(Self::new(core))
    }

    pub fn new(core: Core) -> Self {
        Self {
            decoder: build_decoder::<u64>(ISA, core.version()),
            jumped_to: Vec::new(),
            core,
        }
    }

    /// The instruction at `pc`, fused with the next ones where the node would fuse them.
    pub fn decode(&mut self, pc: u64) -> Result<Instruction> {
        let decoded = self.decoder.decode(self.core.memory_mut(), pc);
        decoded.map_err(|error| error.to_string())
    }

    pub fn decode_unfused(&mut self, pc: u64) -> Option<Instruction> {
        self.decoder.decode_raw(self.core.memory_mut(), pc).ok()
    }

    fn has_flag(&mut self, address: u64, flag: u8) -> bool {
        let flags = (self.core.memory_mut()).fetch_flag(address >> RISCV_PAGE_SHIFTS);
        flags.is_ok_and(|flags| flags & flag != 0)
    }

    /// Whether these bytes can be written, and hold no constant.
    pub fn is_data(&mut self, range: &Range<u64>) -> bool {
        let mut pages =
            range.start >> RISCV_PAGE_SHIFTS..range.end.div_ceil(1 << RISCV_PAGE_SHIFTS);
        range.end <= RISCV_MAX_MEMORY as u64
            && pages
                .all(|page| page > 0 && !self.has_flag(page << RISCV_PAGE_SHIFTS, FLAG_EXECUTABLE))
    }

    /// The aligned words of the executable pages.
    pub fn executable_words(&mut self) -> Vec<u64> {
        let mut pages = Vec::from_iter((0..RISCV_MAX_MEMORY as u64).step_by(RISCV_PAGESIZE));
        pages.retain(|&page| self.has_flag(page, FLAG_EXECUTABLE));
        let addresses =
            (pages.iter()).flat_map(|&page| (page..).step_by(8).take(RISCV_PAGESIZE / 8));
        Vec::from_iter(addresses.filter_map(|at| self.core.memory_mut().load64(&at).ok()))
    }

    /// These bytes, if they cannot change. CKB-VM guards only executable pages, so the proofs must
    /// show that nothing writes to page 0.
    pub fn constants(&mut self, address: u64, size: u64) -> Option<Bytes> {
        let last = address.checked_add(size - 1)?;
        let fixed = (address >> RISCV_PAGE_SHIFTS..=last >> RISCV_PAGE_SHIFTS).all(|page| {
            self.has_flag(page << RISCV_PAGE_SHIFTS, FLAG_EXECUTABLE)
                || (page == 0 && self.has_flag(0, FLAG_FREEZED))
        });
        fixed.then(|| self.core.memory_mut().load_bytes(address, size).ok())?
    }

    pub fn stretch(&mut self, start: u64) -> Stretch {
        let mut stretch = Stretch::default();
        let (mut pc, mut upper, mut branch_target) = (start, None, None);
        while let Some(instruction) = self.decode_unfused(pc) {
            let (here, jump) = (pc, Utype(instruction));
            let relative = |offset: i32| here.wrapping_add_signed(offset.into());
            pc += u64::from(instruction_length(instruction));
            stretch.length += 1;
            match (extract_opcode(instruction), upper.take()) {
                // The assembler writes a far branch as a near one over a jump.
                (insts::OP_JAL, _) if jump.rd() == ZERO && branch_target == Some(pc) => {
                    let target = relative(jump.immediate_s());
                    stretch.loops.extend((target < here).then_some(target));
                }
                (insts::OP_JAL | insts::OP_JALR_VERSION1, _) if jump.rd() == ZERO => break,
                (insts::OP_JAL, _) if jump.rd() != RA => {
                    stretch.subroutines.push(relative(jump.immediate_s()));
                }
                (insts::OP_BEQ | insts::OP_BNE, _) => {
                    let target = relative(Stype(instruction).immediate_s());
                    stretch.loops.extend((target < here).then_some(target));
                    branch_target = Some(target);
                }
                (insts::OP_AUIPC, _) => upper = Some(relative(jump.immediate_s())),
                (insts::OP_ADDI, Some(upper)) => {
                    let lower = Itype(instruction).immediate_s();
                    stretch
                        .addresses
                        .push(upper.wrapping_add_signed(lower.into()));
                }
                _ => {}
            }
        }
        stretch.code = start..pc;
        stretch
    }

    /// The executable pages, one stretch after another.
    pub fn stretches(&mut self) -> Vec<Stretch> {
        let (mut all, mut pc) = (Vec::new(), 0);
        while pc < RISCV_MAX_MEMORY as u64 {
            if !self.has_flag(pc, FLAG_EXECUTABLE) {
                pc = (pc + 1).next_multiple_of(1 << RISCV_PAGE_SHIFTS);
                continue;
            }
            let stretch = self.stretch(pc);
            pc = stretch.code.end.max(pc + 2);
            all.push(stretch);
        }
        all
    }

    /// All that looks generated: each very long stretch, and each that has one as a subroutine.
    pub fn generated_code(&mut self) -> Vec<Stretch> {
        let mut all = self.stretches();
        let long = all.iter().filter(|stretch| stretch.length >= KERNEL_LENGTH);
        let long = Vec::from_iter(long.map(|stretch| stretch.code.start));
        all.retain(|stretch| {
            let mut parts = stretch.subroutines.iter().chain([&stretch.code.start]);
            parts.any(|part| long.contains(part))
        });
        all
    }
}
