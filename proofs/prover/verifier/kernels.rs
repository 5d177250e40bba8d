//! A call of a proved kernel: checks its conditions, and applies what `contracts` proves of it.

use ckb_vm::registers::{A0, RA, ZERO};

use super::run::Machine;
use crate::contracts::tables::{self, reorder_keys, reorder_state};
use crate::contracts::{Kernel, MAX_CHAINS, MAX_HEIGHT, is_kept, state_in_context};
use crate::cpu::REGISTERS;
use crate::program::{Result, Stretch};
use crate::spec::sha2::{SHA256, SHA512, Sha2};
use crate::spec::tweakable::{Family, Hash, Key};
use crate::spec::{haraka, keccak};
use crate::word::{LOW_HALF, Word, choose, join, sealed_calls};

/// Gives the address to which the kernel returns.
pub fn call(machine: &mut Machine, kernel: Kernel, code: &Stretch) -> Result<Word> {
    let caller = machine.state.registers[RA];
    let applied = match caller.support() & 1 {
        0 => Call { machine, code }.apply(kernel),
        _ => Err("may have an odd return address".into()),
    };
    applied.map_err(|reason| match caller.known() {
        Some(caller) => format!("the call of {kernel} that returns to {caller:#x} {reason}"),
        None => format!("a call of {kernel} {reason}"),
    })?;
    for register in (0..REGISTERS).filter(|&it| it != ZERO && !is_kept(it)) {
        machine.state.registers[register] = Word::unknown();
    }
    Ok(caller)
}

struct Call<'a, 'b> {
    machine: &'a mut Machine<'b>,
    code: &'a Stretch,
}

/// The value of `word`, if it is known and from 1 to `max`.
fn count(word: Word, max: u64) -> Result<usize> {
    let count = word.known().filter(|count| (1..=max).contains(count));
    Ok(count.ok_or_else(|| format!("may have a count outside 1 to {max}"))? as usize)
}

impl Call<'_, '_> {
    fn arguments<const COUNT: usize>(&self) -> [Word; COUNT] {
        std::array::from_fn(|i| self.machine.state.registers[A0 + i])
    }

    fn read(&mut self, address: Word, size: usize) -> Result<Vec<Word>> {
        let Machine { program, state } = self.machine;
        state.memory.read(program, address, size)
    }

    /// Every kernel writes at its first argument.
    fn apply(&mut self, kernel: Kernel) -> Result<()> {
        let ([out], calls_before) = (self.arguments(), sealed_calls());
        let result = match kernel {
            Kernel::Keccak => keccak::permute(&self.read(out, 200)?),
            Kernel::Haraka => {
                let state = reorder_state(&self.read(out, 64)?);
                reorder_state(&haraka::permute(&state, &self.round_keys()?))
            }
            Kernel::Sha256 => self.sha2_block(SHA256)?,
            Kernel::Sha512 => self.sha2_block(SHA512)?,
            Kernel::Node(hash) => self.node(hash)?,
            Kernel::Chains(hash) => self.chains(hash)?,
            Kernel::Path(hash) => self.path(hash)?,
            Kernel::Blake2b | Kernel::Blake2bZeros => return Err("has no place here".into()),
        };
        // The specification has run already. The verdict would differ too, but say less.
        if sealed_calls() > calls_before {
            return Err("hashes something that the specification does not".into());
        }
        let memory = &mut self.machine.state.memory;
        if !(memory.place(out, result.len())).is_some_and(|place| memory.is_on_stack(&place)) {
            return Err("may write outside the stack".into());
        }
        memory.lend_frame()?;
        memory.write(out, &result)
    }

    fn round_keys(&mut self) -> Result<Vec<Word>> {
        let [even, odd, keys] = tables::addresses(self.code)?;
        self.machine.state.memory.check_tables([even, odd])?;
        Ok(reorder_keys(&self.read(keys.into(), haraka::KEYS_SIZE)?))
    }

    /// What the third or fourth argument and the next point at, for hashing so many nodes.
    fn tweak(&mut self, hash: Hash, nodes: usize, pointers: [Word; 2]) -> Result<(Key, Vec<Word>)> {
        let [context, address] = pointers;
        let prepared = match hash.family {
            Family::Shake => Vec::new(),
            Family::Sha2 => {
                let (offset, size) = state_in_context(hash, nodes);
                self.read(context + offset.into(), size)?
            }
            Family::Haraka => self.round_keys()?,
        };
        let seed = self.read(context, hash.n)?;
        Ok((Key { seed, prepared }, self.read(address, 32)?))
    }

    fn sha2_block(&mut self, sha: Sha2) -> Result<Vec<Word>> {
        let ([_, state, block], size) = (self.arguments(), sha.digest_size());
        Ok(sha.compress(&self.read(state, size)?, &self.read(block, 2 * size)?))
    }

    fn node(&mut self, hash: Hash) -> Result<Vec<Word>> {
        let [_, left, right, context, address] = self.arguments();
        let (key, address) = self.tweak(hash, 2, [context, address])?;
        let children = [self.read(left, hash.n)?, self.read(right, hash.n)?];
        Ok(hash.apply(&key, &address, &children.concat()))
    }

    fn are_apart(&self, first: (Word, usize), second: (Word, usize)) -> bool {
        let memory = &self.machine.state.memory;
        let places = memory
            .place(first.0, first.1)
            .zip(memory.place(second.0, second.1));
        places.is_some_and(|((x, xs), (y, ys))| x != y || xs.end <= ys.start || ys.end <= xs.start)
    }

    fn chains(&mut self, hash: Hash) -> Result<Vec<Word>> {
        let [out, nodes, context, address, starts, chains] = self.arguments();
        let chains = count(chains, MAX_CHAINS)?;
        let [out, nodes] = [out, nodes].map(|pointer| (pointer, chains * hash.n));
        let starts = (starts, 4 * chains);
        if !self.are_apart(out, starts) || (out != nodes && !self.are_apart(out, nodes)) {
            return Err("may overwrite its input".into());
        }
        let (key, address) = self.tweak(hash, 1, [context, address])?;
        let (nodes, starts) = (self.read(nodes.0, nodes.1)?, self.read(starts.0, starts.1)?);
        let mut ends = Vec::new();
        for ((chain, node), start) in (0..).zip(nodes.chunks(hash.n)).zip(starts.chunks(4)) {
            let start = join(start);
            if start.support() >= hash.w {
                return Err("may start past the end of a chain".into());
            }
            let address = hash.in_chain(&address, Word::from(chain), 0);
            ends.extend(hash.chain(&key, &address, start, node));
        }
        Ok(ends)
    }

    fn path(&mut self, hash: Hash) -> Result<Vec<Word>> {
        let [node, siblings, context, address, index, top] = self.arguments();
        if index.support() > LOW_HALF {
            return Err("may have an index of 2^32 or more".into());
        }
        let siblings = self.read(siblings, count(top, MAX_HEIGHT)? * hash.n)?;
        let (key, address) = self.tweak(hash, 2, [context, address])?;
        let mut node = self.read(node, hash.n)?;
        for (height, sibling) in (1u32..).zip(siblings.chunks(hash.n)) {
            let address = hash.in_tree(&address, height.into(), index.shift_right(height));
            let is_right = index.shift_right(height - 1).masked(1);
            let (if_right, if_left) = ([sibling, &node].concat(), [&node, sibling].concat());
            node = hash.apply(&key, &address, &choose(is_right, &if_right, &if_left));
        }
        Ok(node)
    }
}
