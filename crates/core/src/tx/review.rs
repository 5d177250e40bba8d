//! What a transaction does, for the user to approve. All of it is read from the transaction.

mod deposits;

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::Script;

pub use self::deposits::DepositSum;
use crate::Result;
use crate::address::Network;
use crate::amount::Ckb;
use crate::asset::dao::Terms;
use crate::asset::token::{self, Label, Token};
use crate::asset::{Asset, Facts, top_up};
use crate::cell::{Cell, total};
use crate::delay;
use crate::delegated;
use crate::draft::Draft;
use crate::provenance::{self, Provenance};
use crate::registry::{Recognised, Registry};
use crate::since::{date_to_text, epoch_to_text};
use crate::system::data_hash;
use crate::text::{count, counted, out_point_to_text, printable, to_hex};

/// A longer list of plain inputs is cut short in text. Outputs never are.
const MAX_LISTED: usize = 8;

/// A transaction as its signer should see it. `Display` gives the text to show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// The chain that it is for.
    pub network: Network,
    /// Its hash.
    pub tx_hash: H256,
    /// What it spends, in order.
    pub inputs: Vec<Item>,
    /// The addresses that it spends from.
    pub sources: Vec<Place>,
    /// The addresses of other people's inputs, which the signer does not spend.
    pub others: Vec<Place>,
    /// What it makes, in order.
    pub outputs: Vec<Made>,
    /// In shannons.
    pub fee: u64,
    /// Its bytes in a block.
    pub size: usize,
    /// The cycles of its scripts, once they have been run.
    pub cycles: Option<u64>,
    /// The warnings from [`Review::date`].
    time_locks: Vec<String>,
    /// The data hash of each program that it takes off the chain.
    pub removed_code: Vec<H256>,
    /// What the [checks](crate::check) find, in a transaction that other code has built.
    pub(crate) faults: Vec<String>,
    /// The sources that a stranger may have made and can spend from, such as a vault that has them
    /// as its heir.
    unconfirmed: Vec<Script>,
}

/// A cell and what it holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// The cell.
    pub cell: Cell,
    /// What it holds beside its capacity.
    pub asset: Asset,
    /// For an input that is claimed from the DAO, what it has earned and when it is free.
    pub terms: Option<Terms>,
}

/// An address, and what its lock is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// The lock script.
    pub lock: Script,
    /// Its address.
    pub address: String,
    /// What it is, in words.
    pub description: String,
    /// Its code, if it is a SPHINCS+ lock that is recorded or released.
    pub code: Option<Provenance>,
    /// Whether its code is neither that nor a lock of the system.
    pub is_unknown: bool,
}

/// An output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Made {
    /// The new cell.
    pub item: Item,
    /// Whose it is.
    pub place: Place,
    /// Whether it is CKB or a token that returns to an address of the inputs.
    pub is_change: bool,
    /// If it is an asset account that is topped up, the base units that are added to it.
    pub added: Option<u128>,
    /// What the payer has noted about it. No signature covers that.
    pub memo: Option<String>,
}

impl Made {
    /// What is added to it, if it is an asset account that is topped up.
    pub fn top_up(&self) -> Option<Token> {
        match &self.item.asset {
            Asset::Token(token) => Some(token.with_amount(self.added?)),
            _ => None,
        }
    }
}

impl Place {
    /// The place of any lock.
    pub fn of(lock: Script, registry: &Registry) -> Result<Self> {
        Ok(Self {
            address: registry.network().address(&lock)?,
            description: registry.describe(&lock),
            code: registry
                .any_code_of(&lock)
                .map(|it| registry.provenance(&it)),
            is_unknown: matches!(registry.recognise(&lock), Ok(Recognised::Unknown)),
            lock,
        })
    }

    /// What to tell the user before funds move here.
    pub fn warnings(&self) -> Vec<String> {
        match &self.code {
            Some(code) => code.warnings(),
            None => Vec::from_iter(self.is_unknown.then(|| provenance::of_unknown(&self.lock))),
        }
    }
}

impl Review {
    /// Reads a draft, with the names that `registry` has for its locks.
    pub fn of(draft: &Draft, registry: &Registry) -> Result<Self> {
        let facts = draft.facts();
        let spent = |cell: &Cell| {
            Ok(Item {
                cell: cell.clone(),
                asset: Asset::of(cell, facts),
                terms: Terms::of(cell, facts)?,
            })
        };
        let inputs = draft.inputs().iter().map(spent).collect::<Result<_>>()?;
        let mut seen = HashSet::new();
        let locks = draft.own_inputs().map(|cell| cell.output.lock());
        let locks = locks.filter(|lock| seen.insert(lock.clone()));
        let sources = locks.map(|lock| Place::of(lock, registry));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let mut review = Self::of_parts(draft.unsigned(), inputs, sources, facts, registry)?;
        for (made, index) in review.outputs.iter_mut().zip(0..) {
            made.memo = draft.memos().get(&index).cloned();
        }
        review.unconfirmed.retain(|it| draft.is_unconfirmed(it));
        review.mark_change();
        let removed = draft.inputs().iter().filter(|it| facts.is_given_up(it));
        review.removed_code = removed.map(|it| data_hash(&it.data)).collect();
        review.fee = draft.fee();
        review.label_tokens(|token| draft.labels().get(&token.type_hash()).cloned());
        Ok(review)
    }

    /// Reads any transaction, whose signer spends from `sources`. The caller sets the fee.
    pub(crate) fn of_parts(
        tx: &TransactionView,
        inputs: Vec<Item>,
        sources: Vec<Place>,
        facts: &Facts,
        registry: &Registry,
    ) -> Result<Self> {
        let cells = Vec::from_iter(inputs.iter().map(|item| item.cell.clone()));
        let top_ups = top_up::find(tx, &cells);
        let made = |(index, cell): (usize, Cell)| {
            let top_up = top_ups.iter().find(|it| it.output == index);
            let place = Place::of(cell.output.lock(), registry)?;
            let item = Item {
                asset: Asset::of(&cell, facts),
                cell,
                terms: None,
            };
            Ok(Made {
                item,
                place,
                is_change: false,
                added: top_up.map(|it| it.added),
                memo: None,
            })
        };
        let outputs = Cell::outputs_of(tx).enumerate().map(made);
        let has_heir = |lock: &Script| {
            delegated::args_of(lock).is_some_and(|it| delegated::has_other_heir(&it))
        };
        let locks = sources.iter().map(|it| it.lock.clone());
        let mut review = Self {
            unconfirmed: locks.filter(has_heir).collect(),
            network: registry.network().clone(),
            tx_hash: tx.hash().into(),
            outputs: outputs.collect::<Result<_>>()?,
            inputs,
            sources,
            others: Vec::new(),
            fee: 0,
            size: tx.data().serialized_size_in_block(),
            cycles: None,
            time_locks: Vec::new(),
            removed_code: Vec::new(),
            faults: Vec::new(),
        };
        review.mark_change();
        Ok(review)
    }

    /// Takes only some of the sources for the payer's alone. What goes to the others is no change.
    pub(crate) fn confirm_only(&mut self, is_confirmed: impl Fn(&Script) -> bool) {
        let locks = self.sources.iter().map(|it| it.lock.clone());
        self.unconfirmed = locks.filter(|it| !is_confirmed(it)).collect();
        self.mark_change();
    }

    /// Whether what goes to `lock` stays with the payer.
    fn is_own(&self, lock: &Script) -> bool {
        self.sources.iter().any(|it| it.lock == *lock) && !self.unconfirmed.contains(lock)
    }

    fn mark_change(&mut self) {
        for at in 0..self.outputs.len() {
            let Made { item, place, .. } = &self.outputs[at];
            self.outputs[at].is_change =
                matches!(item.asset, Asset::Plain | Asset::Token(_)) && self.is_own(&place.lock);
        }
    }

    /// Gives each token the label that `label_of` has for it, if it has one.
    pub fn label_tokens(&mut self, label_of: impl Fn(&Token) -> Option<Label>) {
        let outputs = self.outputs.iter_mut().map(|made| &mut made.item);
        for item in self.inputs.iter_mut().chain(outputs) {
            if let Asset::Token(token) = &mut item.asset {
                token.label = label_of(token).or(token.label.take());
            }
        }
    }

    /// The code that it removes, what is wrong with the code that the outputs come under, and each
    /// deposit that changes hands. Each thing is said once.
    pub fn warnings(&self) -> Vec<String> {
        let removal = |hash: &H256| {
            format!(
                "this removes a cell with code {}. Unless another cell has that code, all funds \
                 under it are frozen, whoever owns them",
                to_hex(&hash.0[..4])
            )
        };
        let mut warnings = self.faults.clone();
        warnings.extend(self.removed_code.iter().map(removal));
        for warning in self.outputs.iter().flat_map(|it| it.place.warnings()) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        warnings.extend(self.time_locks.iter().cloned());
        for (spent, made) in self.inputs.iter().zip(&self.outputs) {
            if spent.asset == Asset::Deposit && spent.cell.output.lock() != made.place.lock {
                warnings.push(format!(
                    "the deposit of {} changes its owner: only {} can claim it",
                    Ckb(spent.cell.capacity()),
                    made.place.address
                ));
            }
        }
        warnings
    }

    /// Adds a warning of how long each time lock lasts from `now`, in seconds since 1970. It is in
    /// words, as a mistyped year looks just like the right one.
    pub fn date(&mut self, now: u64) {
        let mut by_date = BTreeMap::<u64, Vec<&Cell>>::new();
        for made in &self.outputs {
            let args = delegated::args_of(&made.place.lock);
            if let Some(date) = args.and_then(|it| it.not_before) {
                let cells = by_date.entry(date.seconds()).or_default();
                cells.push(&made.item.cell);
            }
        }
        let warning = |(date, cells): (u64, Vec<&Cell>)| {
            let wait = date.checked_sub(now)?;
            Some(format!(
                "{} in {} is TIME-LOCKED for {}: until {}, nobody can spend it or send it back",
                Ckb(total(cells.iter().copied())),
                counted(cells.len(), "cell"),
                delay::in_words(wait),
                date_to_text(date)
            ))
        };
        self.time_locks = by_date.into_iter().filter_map(warning).collect();
    }

    /// The sum of what goes to other addresses, where that takes adding up.
    fn write_total(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let is_paid = |made: &&Made| !self.is_own(&made.place.lock);
        let paid: Vec<&Made> = self.outputs.iter().filter(is_paid).collect();
        if paid.len() < 2 {
            return Ok(());
        }
        let new = paid.iter().filter(|it| it.added.is_none());
        let sum = total(new.map(|it| &it.item.cell));
        let cells = counted(paid.len(), "cell");
        writeln!(out, "  total   {} in {cells} to other addresses", Ckb(sum))?;
        let asset = |made: &Made| made.top_up().map_or(made.item.asset.clone(), Asset::Token);
        let mut tokens = token::totals(&Vec::from_iter(paid.into_iter().map(asset))).into_iter();
        tokens.try_for_each(|token| writeln!(out, "          with {token}"))
    }

    fn write_source(&self, out: &mut fmt::Formatter, label: &str, source: &Place) -> fmt::Result {
        let is_here = |item: &&Item| item.cell.output.lock() == source.lock;
        let own: Vec<&Item> = self.inputs.iter().filter(is_here).collect();
        let held = Ckb(total(own.iter().map(|item| &item.cell)));
        write!(
            out,
            "  {label:8}{held} in {}\n{source}",
            counted(own.len(), "cell")
        )?;
        let mut unlisted = 0;
        for (at, item) in own.iter().enumerate() {
            match item.asset {
                Asset::Plain if at >= MAX_LISTED => unlisted += 1,
                _ => writeln!(
                    out,
                    "          {} {item}",
                    out_point_to_text(&item.cell.out_point)
                )?,
            }
        }
        match unlisted {
            0 => Ok(()),
            _ => writeln!(out, "          and {} more", count(unlisted)),
        }
    }
}

impl fmt::Display for Review {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "Transaction {:#x} on {}", self.tx_hash, self.network)?;
        for source in &self.sources {
            if deposits::account_of(&source.lock).is_none() {
                self.write_source(out, "from", source)?;
            }
        }
        if let Some(sum) = self.deposits() {
            write!(out, "{sum}")?;
        }
        for other in &self.others {
            self.write_source(out, "others", other)?;
        }
        for made in &self.outputs {
            let label = if made.is_change { "change" } else { "to" };
            let what = match made.top_up() {
                Some(added) => format!("{added}, added to an asset account"),
                None => made.item.to_string(),
            };
            write!(out, "  {label:8}{what}\n{}", made.place)?;
            if let Some(memo) = &made.memo {
                writeln!(out, "          memo \"{}\"", printable(memo))?;
            }
        }
        self.write_total(out)?;
        let size = count(self.size as u64);
        writeln!(out, "  fee     {} for {size} bytes", Ckb(self.fee))?;
        if let Some(cycles) = self.cycles {
            writeln!(out, "  cycles  {}", count(cycles))?;
        }
        let mut warnings = self.warnings().into_iter();
        warnings.try_for_each(|warning| writeln!(out, "  WARNING {warning}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let description = &self.description;
        let args = to_hex(self.lock.args().raw_data());
        writeln!(
            out,
            "          {}\n          {description}, args {args}",
            self.address
        )?;
        let mut code = self.code.iter();
        code.try_for_each(|code| writeln!(out, "          code cell {code}"))
    }
}

impl fmt::Display for Item {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", Ckb(self.cell.capacity()))?;
        let data = match (&self.asset, self.terms) {
            (Asset::Deposit, _) => return write!(out, ", a deposit in the Nervos DAO"),
            (Asset::Withdrawal { .. }, None) => {
                return write!(out, ", a requested withdrawal from the Nervos DAO");
            }
            (_, Some(terms)) => {
                let earned = Ckb(terms.earned);
                let epoch = epoch_to_text(terms.claimable_from);
                return write!(
                    out,
                    ", claimed from the Nervos DAO with {earned} earned, from epoch {epoch} on"
                );
            }
            (Asset::Token(token), _) => {
                write!(out, ", {token}")?;
                &token.extra
            }
            _ => {
                if let Some(script) = self.cell.output.type_().to_opt() {
                    write!(out, ", type script {:#x}", script.calc_script_hash())?;
                }
                &self.cell.data
            }
        };
        match data.len() {
            0 => Ok(()),
            len => write!(out, ", {} bytes of data", count(len as u64)),
        }
    }
}
