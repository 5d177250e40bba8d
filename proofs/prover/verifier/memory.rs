//! The memory that a verifier may use. Any other access is refused.
//!
//! The stack and each argument lie at an unknown address, so an access must be that address plus
//! a constant. No overrun can reach one of them from another.

use std::ops::Range;
use std::rc::Rc;

use super::STACK;
use crate::contracts::tables::HARAKA_TABLES;
use crate::machine::FRAME;
use crate::program::{Program, Result};
use crate::word::{Word, choose, known_bytes};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Stack,
    Argument,
    Table,
}

#[derive(Clone)]
struct Region {
    kind: Kind,
    /// Its address is their sum.
    base: Word,
    start: u64,
    /// Nothing is known of a byte that is `None`.
    bytes: Rc<Vec<Option<Word>>>,
}

impl Region {
    fn unset(kind: Kind, base: Word, Range { start, end }: Range<u64>) -> Self {
        Self {
            kind,
            base,
            start,
            bytes: Rc::new(vec![None; (end - start) as usize]),
        }
    }
}

/// A region's number, and bytes within it.
pub type Place = (usize, Range<usize>);

#[derive(Clone)]
pub struct Memory {
    /// The stack comes first, and then the tables.
    regions: Vec<Region>,
    /// Where `sp` points in the stack, if it is known to.
    sp: Option<usize>,
    /// Haraka's two big tables were right, and have not been written since.
    tables_are_checked: bool,
}

impl Memory {
    pub fn new(stack: Word, tables: &[Range<u64>]) -> Self {
        let mut regions = vec![Region::unset(Kind::Stack, stack, 0..STACK)];
        let table = |range: &Range<u64>| Region::unset(Kind::Table, Word::ZERO, range.clone());
        regions.extend(tables.iter().map(table));
        Self {
            regions,
            sp: None,
            tables_are_checked: false,
        }
    }

    pub fn add_argument(&mut self, base: Word, bytes: &[Word]) {
        self.regions.push(Region {
            kind: Kind::Argument,
            base,
            start: 0,
            bytes: Rc::new(bytes.iter().copied().map(Some).collect()),
        });
    }

    pub fn move_sp(&mut self, sp: Word) {
        let (base, offset) = sp.base_and_offset();
        self.sp = (base == self.regions[0].base && offset <= STACK).then_some(offset as usize);
    }

    /// Where these bytes are, if they lie within one region and not below `sp`.
    pub fn place(&self, address: Word, size: usize) -> Option<Place> {
        let (base, offset) = address.base_and_offset();
        self.regions.iter().enumerate().find_map(|(i, region)| {
            let start = offset.checked_sub(region.start)? as usize;
            let end = start.checked_add(size)?;
            let lowest = if region.kind == Kind::Stack {
                self.sp?
            } else {
                0
            };
            let inside = region.base == base && lowest <= start && end <= region.bytes.len();
            inside.then_some((i, start..end))
        })
    }

    pub fn is_on_stack(&self, (region, _): &Place) -> bool {
        self.regions[*region].kind == Kind::Stack
    }

    pub fn read(&self, program: &mut Program, address: Word, size: usize) -> Result<Vec<Word>> {
        if let Some((region, range)) = self.place(address, size) {
            let or_any = |byte: &Option<Word>| byte.unwrap_or_else(|| Word::unknown().masked(0xff));
            return Ok(self.regions[region].bytes[range]
                .iter()
                .map(or_any)
                .collect());
        }
        if let Some((bit, [if_one, otherwise])) = address.cases() {
            let if_one = self.read(program, if_one, size)?;
            return Ok(choose(bit, &if_one, &self.read(program, otherwise, size)?));
        }
        let constants = (address.known()).and_then(|at| program.constants(at, size as u64));
        let refusal = "may read outside the arguments, stack, tables and constants";
        Ok(known_bytes(&constants.ok_or(refusal)?))
    }

    pub fn write(&mut self, address: Word, bytes: &[Word]) -> Result<()> {
        let place = self.place(address, bytes.len());
        let place = place.filter(|place| self.regions[place.0].kind != Kind::Argument);
        let (region, range) = place.ok_or("may write outside the stack and tables")?;
        let region = &mut self.regions[region];
        self.tables_are_checked &= region.kind != Kind::Table;
        for (place, &byte) in Rc::make_mut(&mut region.bytes)[range].iter_mut().zip(bytes) {
            *place = Some(byte);
        }
        Ok(())
    }

    /// Gives a kernel its frame, where it may leave anything.
    pub fn lend_frame(&mut self) -> Result<()> {
        let top = self.sp.filter(|&sp| sp >= FRAME);
        let top = top.ok_or("may have too little stack")?;
        Rc::make_mut(&mut self.regions[0].bytes)[top - FRAME..top].fill(None);
        Ok(())
    }

    /// Succeeds if Haraka's two big tables are at these addresses, and every entry is right.
    pub fn check_tables(&mut self, addresses: [u64; 2]) -> Result<()> {
        for (i, (address, expected)) in addresses.into_iter().zip(&*HARAKA_TABLES).enumerate() {
            let region = &self.regions[1 + i];
            let entries = expected.iter().map(|&byte| Some(u64::from(byte).into()));
            let is_right = (region.kind, region.start) == (Kind::Table, address)
                && (self.tables_are_checked || region.bytes.iter().copied().eq(entries));
            if !is_right {
                return Err(format!("may find a wrong table at {address:#x}"));
            }
        }
        self.tables_are_checked = true;
        Ok(())
    }
}
