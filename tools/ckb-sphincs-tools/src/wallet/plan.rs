//! Drafts for what a user asks, from cells that are found and proved on the chain.

use ckb_sdk::constants::TYPE_ID_CODE_HASH;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellDep, OutPoint};

use super::deployment::{permanent_lock, provides};
use super::submit::Clock;
use super::{Destination, Holdings, LockCode, Reason, Wallet};
use crate::chain::vm;
use crate::error::{ensure, error};
use crate::text::out_point_to_text;
use crate::tx::build::{Drafter, Output, SmallChange};
use crate::tx::{Account, Cell, Draft, min_capacity, plain_output, with_capacity};
use crate::{ErrorKind, Result};

/// The transactions that empty an address, and what stays behind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// As many as the size limit needs. They do not depend on each other.
    pub drafts: Vec<Draft>,
    /// The cells that none of them spends.
    pub left: Vec<(Cell, Reason)>,
}

impl Wallet<'_> {
    /// Pays `amount` shannons from plain cells, with change back to the largest one's lock.
    pub fn transfer(&self, from: &[Account], to: &Destination, amount: u64) -> Result<Draft> {
        self.pay(from, (plain_output(&to.lock, amount), Bytes::new()))
    }

    /// Moves all plain CKB of `from`.
    pub fn sweep(&self, from: &[Account], to: &Destination) -> Result<Sweep> {
        let Holdings {
            spendable,
            mut left,
        } = self.holdings(from.iter().map(Account::lock))?;
        self.prove(&spendable, |_| ())?;
        let (drafts, too_small) = self.drafter(from, &[]).sweep(&spendable, &to.lock)?;
        left.extend(too_small.into_iter().map(|cell| (cell, Reason::TooSmall)));
        Ok(Sweep { drafts, left })
    }

    /// Moves one cell under another lock, with its type script and data unchanged. If it is too
    /// small for its new lock and the fee, plain cells of `from` make up the rest.
    ///
    /// A type script's code is looked for in `type_deps`, then in the transaction that made the
    /// cell.
    pub fn convert(
        &self,
        cell: &OutPoint,
        from: &Account,
        to: &Destination,
        type_deps: &[CellDep],
    ) -> Result<Draft> {
        let name = out_point_to_text(cell);
        let is_code = self
            .registry
            .deployments
            .iter()
            .any(|it| it.out_point == *cell);
        ensure!(
            !is_code,
            Refused,
            "cell {name} is a recorded code cell, which must stay where it is"
        );
        let (cell, parent) = self.movable_cell(cell)?;
        ensure!(
            cell.output.lock() == from.lock,
            Refused,
            "cell {name} does not belong to this key: it is under {}",
            self.network().address(&cell.output.lock())?
        );
        let deps = self.type_deps(&cell, &parent, type_deps)?;
        let small_change = match to.is_own {
            true => SmallChange::AddToOutput,
            false => SmallChange::Refuse,
        };
        let spare = || Ok(self.holdings([&from.lock])?.spendable);
        let drafter = self.drafter(std::slice::from_ref(from), &deps);
        let draft = drafter.convert(cell, &to.lock, spare, small_change)?;
        self.prove(&draft.inputs()[1..], |_| ())?;
        Ok(draft)
    }

    /// Puts `code` into output 0, once it has passed a rehearsal with a throwaway key. The cell
    /// belongs to `payer`, or if `permanent`, to nobody.
    pub fn deploy(&self, payer: &Account, code: &LockCode, permanent: bool) -> Result<Draft> {
        let lock = match permanent {
            true => permanent_lock(),
            false => payer.lock.clone(),
        };
        let output = plain_output(&lock, 0);
        let cell = Cell {
            out_point: OutPoint::default(),
            output: with_capacity(&output, min_capacity(&output, &code.binary)),
            data: code.binary.clone(),
        };
        self.probe(&code.deployed_at(OutPoint::default()), cell.clone())?;
        self.pay(std::slice::from_ref(payer), (cell.output, cell.data))
    }

    fn pay(&self, from: &[Account], output: Output) -> Result<Draft> {
        let mut clock = Clock::start(self.patience);
        loop {
            let Holdings { spendable, left } = self.holdings(from.iter().map(Account::lock))?;
            let anchor = self.anchor.as_ref().map(|anchor| {
                let cell = spendable.iter().find(|cell| cell.out_point == *anchor);
                cell.cloned().ok_or_else(|| {
                    error!(
                        Unsettled,
                        "an earlier attempt at this payment is not settled: try again"
                    )
                })
            });
            let drafter = self.drafter(from, &[]);
            let built = drafter.pay(
                output.clone(),
                anchor.transpose()?,
                spendable,
                SmallChange::Refuse,
            );
            // The change of a transaction in the pool may be what is missing.
            let is_busy = left.iter().any(|(_, reason)| *reason == Reason::BeingSpent);
            match built {
                Ok(draft) => return self.prove(draft.inputs(), |_| ()).map(|()| draft),
                Err(error) if error.kind() != ErrorKind::Funds || !is_busy => return Err(error),
                Err(_) if clock.tick() => {}
                Err(error) => return Err(error.about("other cells are still being spent")),
            }
        }
    }

    fn type_deps(
        &self,
        cell: &Cell,
        parent: &TransactionView,
        given: &[CellDep],
    ) -> Result<Vec<CellDep>> {
        let script = cell.output.type_().to_opt();
        let Some(script) = script.filter(|it| it.code_hash() != TYPE_ID_CODE_HASH.into()) else {
            return Ok(given.to_vec());
        };
        for dep in given.iter().cloned().chain(parent.cell_deps()) {
            let cells = match vm::resolve_deps([dep.clone()], |it| self.chain.live_cell(it)) {
                Err(error) if error.kind() == ErrorKind::Refused => continue,
                resolved => resolved?,
            };
            if cells.iter().any(|cell| provides(cell, &script)) {
                return Ok([given, &[dep]].concat());
            }
        }
        Err(error!(
            Refused,
            "the code of the cell's type script was not found: name its cell with --cell-dep"
        ))
    }

    fn drafter<'a>(&self, accounts: &'a [Account], extra_deps: &'a [CellDep]) -> Drafter<'a> {
        Drafter {
            accounts,
            extra_deps,
            fees: self.fees,
            min_fee_rate: self.info.min_fee_rate,
            max_size: self.info.max_tx_size,
        }
    }
}
