//! What is inside a program for CKB-VM.

use std::ops::Range;

use ckb_vm::decoder::build_decoder;
use ckb_vm::instructions::{InstructionOpcode, extract_opcode, instruction_length};
use ckb_vm::machine::VERSION1;
use ckb_vm::{FlatMemory, ISA_B, ISA_IMC, Memory, RISCV_MAX_MEMORY};
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::{Elf, ProgramHeader};

pub struct Program<'a> {
    bytes: &'a [u8],
    elf: Elf<'a>,
}

pub struct Instruction {
    pub opcode: InstructionOpcode,
    /// Where it is in the file.
    pub bytes: Range<usize>,
    pub address: u64,
}

impl<'a> Program<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let elf = Elf::parse(bytes).expect("an ELF file");
        Self { bytes, elf }
    }

    pub fn segments(&self) -> impl Iterator<Item = &ProgramHeader> {
        let headers = self.elf.program_headers.iter();
        headers.filter(|header| header.p_type == PT_LOAD)
    }

    /// The end of its code and data in memory.
    pub fn end(&self) -> u64 {
        let ends = self.segments().map(|segment| segment.vm_range().end);
        ends.max().expect("a segment") as u64
    }

    /// The addresses of its executable sections.
    pub fn code(&self) -> impl Iterator<Item = Range<u64>> {
        let sections = self.elf.section_headers.iter();
        sections
            .filter(|section| section.is_executable())
            .map(|section| section.sh_addr..section.sh_addr + section.sh_size)
    }

    /// The names and addresses of its functions, unless it is stripped.
    pub fn functions(&self) -> impl Iterator<Item = (&str, Range<u64>)> {
        let functions = self.elf.syms.iter().filter(|symbol| symbol.is_function());
        functions.map(|symbol| {
            let addresses = symbol.st_value..symbol.st_value + symbol.st_size;
            (&self.elf.strtab[symbol.st_name], addresses)
        })
    }

    /// Decodes RV64IMC and B, which is all that a node runs. Fails with the address of anything
    /// else, such as an atomic or floating-point instruction.
    pub fn decode(&self, code: Range<u64>) -> Result<Vec<Instruction>, u64> {
        let holds_code = |segment: &&ProgramHeader| segment.vm_range().contains(&(code.start as _));
        let segment = self.segments().find(holds_code).expect("code is loaded");
        let mut memory = FlatMemory::<u64>::new_with_memory(RISCV_MAX_MEMORY);
        memory
            .store_bytes(segment.p_vaddr, &self.bytes[segment.file_range()])
            .expect("the segment fits");

        let mut decoder = build_decoder::<u64>(ISA_IMC | ISA_B, VERSION1);
        let mut instructions = Vec::new();
        let mut address = code.start;
        while address < code.end {
            let decoded = decoder.decode(&mut memory, address).or(Err(address))?;
            let start = (address - segment.p_vaddr + segment.p_offset) as usize;
            let size = instruction_length(decoded);
            instructions.push(Instruction {
                opcode: extract_opcode(decoded),
                bytes: start..start + usize::from(size),
                address,
            });
            address += u64::from(size);
        }
        Ok(instructions)
    }
}
