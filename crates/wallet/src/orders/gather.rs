//! Gathering the plain CKB of many accounts, in as few transactions as size and cycles allow.

use std::cmp::Reverse;
use std::collections::HashMap;

use ckb_sphincs_core::account_list::{AccountList, Listed};
use ckb_sphincs_core::cell::{Cell, plain_output};
use ckb_sphincs_core::owner::{Account, Owner};
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::signer::{Identity, Signer};
use ckb_sphincs_core::sphincs::{SecretKey, Watcher};
use ckb_sphincs_core::{ErrorKind, Result, ensure, error};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{Byte32, CellDep, CellInput, Script};

use super::{Order, Plan, Planner, terms};
use crate::checks::{Destination, cycles_of};
use crate::code::LockChoice;
use crate::funds::{Holder, Reason, Spot};

/// More than a transaction takes beside its inputs, its signatures and its output's args.
const FRAME_LEN: usize = 800;
/// What surrounds a lock field.
const WITNESS_LEN: usize = 28;
/// More than a lock spends on an input of the transaction. The all-in-one lock reads them all.
const CYCLES_PER_INPUT: u64 = 10_000;

/// Moves all plain CKB of a list's accounts to one address. Cells at that address stay.
pub struct Gather<'a> {
    /// The accounts.
    pub list: &'a AccountList,
    /// The phrase that they come from.
    pub phrase: &'a Phrase,
    /// Under which locks to look.
    pub choice: LockChoice,
    /// The payee.
    pub to: Destination,
    /// Is told how far the long work of each key has come.
    pub watcher: Watcher,
}

/// The key of one account. It is derived only to sign, and is not kept.
pub struct AccountKey<'a> {
    phrase: &'a Phrase,
    listed: &'a Listed,
    watcher: Watcher,
}

impl<'a> AccountKey<'a> {
    /// The key of the account that `lock` is an address of.
    pub fn owning(
        lock: &Script,
        list: &'a AccountList,
        phrase: &'a Phrase,
        watcher: Watcher,
    ) -> Result<Self> {
        let owns = |it: &&Listed| Owner::forms_of(&it.key).iter().any(|form| form.owns(lock));
        let listed = list.accounts().iter().find(owns);
        Ok(Self {
            listed: listed.ok_or_else(|| error!(Input, "the cell is of none of these accounts"))?,
            phrase,
            watcher,
        })
    }

    /// Its account.
    pub fn holder(&self) -> Holder {
        Holder::Key(self.listed.key.clone())
    }

    fn derive(&self) -> Result<SecretKey> {
        let Listed { account, key, .. } = self.listed;
        let derived = self
            .phrase
            .derive_watched(key.set(), *account, &self.watcher)?;
        ensure!(
            derived.public_key() == key,
            Input,
            "the phrase does not give the key of account {account}: it is another phrase, or its \
             seed passphrase is missing or mistyped"
        );
        Ok(derived)
    }
}

impl Signer for AccountKey<'_> {
    fn identity(&self) -> Identity {
        Identity::Sphincs(self.listed.key.clone())
    }

    fn sign_message(&self, message: &[u8; 32]) -> Result<Vec<u8>> {
        self.derive()?.sign_message(message)
    }
}

/// Cells of one address that go into one transaction.
struct Lot {
    account: Account,
    cells: Vec<Cell>,
    cycles: u64,
}

/// What is in one transaction so far.
#[derive(Default)]
struct Load {
    lots: Vec<Lot>,
    bytes: usize,
    inputs: usize,
    cycles: u64,
}

impl Order for Gather<'_> {
    fn payer(&self) -> Vec<u8> {
        [b"accounts", self.list.accounts()[0].key.as_bytes()].concat()
    }

    fn names(&self) -> Vec<String> {
        vec![terms::line("all", &self.to.lock)]
    }

    fn takes_all(&self) -> bool {
        true
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let mut spots = planner.funds.spots(self.list, &self.choice)?;
        spots.retain(|spot| spot.lock != self.to.lock);
        let holdings = planner.holdings(spots.iter().map(|it| &it.lock))?;
        planner.view.verify_inputs(&holdings.spendable, |_| ())?;
        let mut plan = Plan {
            left: holdings.left,
            ..Plan::default()
        };
        let mut lots = self.lots(planner, &spots, holdings.spendable, &mut plan)?;
        // An earlier attempt's cells come first, so that the first transaction replaces it.
        let is_reclaimed = |lot: &Lot| planner.rival.reclaimed.contains(&lot.cells[0]);
        lots.sort_by_cached_key(|lot| (!is_reclaimed(lot), Reverse(lot.bytes())));
        for load in self.pack(planner, lots) {
            let accounts: Vec<Account> = load.lots.iter().map(|it| it.account.clone()).collect();
            let cells: Vec<Cell> = load.lots.into_iter().flat_map(|it| it.cells).collect();
            let mut drafter = planner.drafter(&accounts, &[]);
            drafter
                .limits
                .replacement
                .take_if(|_| !plan.drafts.is_empty());
            let output = (plain_output(&self.to.lock, 0), Bytes::new());
            match drafter.drain(&[], &cells, output, &[]) {
                Ok(draft) => plan.drafts.push(draft),
                Err(error) if error.kind() == ErrorKind::Funds => {
                    plan.left
                        .extend(cells.into_iter().map(|cell| (cell, Reason::TooSmall)));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(plan)
    }
}

impl<'a> Gather<'a> {
    /// The keys that sign its drafts.
    pub fn keys(&self) -> Vec<AccountKey<'a>> {
        let key = |listed| AccountKey {
            phrase: self.phrase,
            listed,
            watcher: self.watcher.clone(),
        };
        self.list.accounts().iter().map(key).collect()
    }

    /// Cells under code that is not at hand go to the plan's `left`.
    fn lots(
        &self,
        planner: &Planner,
        spots: &[Spot],
        cells: Vec<Cell>,
        plan: &mut Plan,
    ) -> Result<Vec<Lot>> {
        let mut by_lock = HashMap::<Script, Vec<Cell>>::new();
        for cell in cells {
            by_lock.entry(cell.output.lock()).or_default().push(cell);
        }
        let mut codes = HashMap::<Byte32, Option<(CellDep, u64)>>::new();
        let mut lots = Vec::new();
        for spot in spots {
            let Some(cells) = by_lock.remove(&spot.lock) else {
                continue;
            };
            let name = spot.lock.code_hash();
            if !codes.contains_key(&name) {
                codes.insert(name.clone(), self.code(planner, spot)?);
            }
            let Some((dep, cycles)) = codes[&name].clone() else {
                plan.left
                    .extend(cells.into_iter().map(|cell| (cell, Reason::NoCode)));
                continue;
            };
            let account = Account::new(spot.owner.clone(), spot.lock.clone(), dep);
            let room = self.room(planner).saturating_sub(signature_len(&account));
            lots.extend(
                cells
                    .chunks((room / CellInput::TOTAL_SIZE).max(1))
                    .map(|cells| Lot {
                        account: account.clone(),
                        cells: cells.to_vec(),
                        cycles,
                    }),
            );
        }
        Ok(lots)
    }

    /// The code cell of a lock, and at most what it takes to verify one signature.
    fn code(&self, planner: &Planner, spot: &Spot) -> Result<Option<(CellDep, u64)>> {
        let Some(deployment) = planner.codes.registry.code_of(&spot.lock) else {
            return Ok(None);
        };
        let Some(code) = planner
            .codes
            .find_code(&deployment, std::slice::from_ref(&spot.lock))?
        else {
            return Ok(None);
        };
        let dep = code.as_dep();
        let set = self.list.accounts()[spot.at].key.set();
        let cycles = cycles_of(planner.codes, &deployment, code, set)?;
        // How many hashes a signature takes varies a little with its message.
        Ok(Some((dep, cycles + cycles / 8)))
    }

    fn room(&self, planner: &Planner) -> usize {
        planner
            .view
            .info
            .max_tx_size
            .saturating_sub(FRAME_LEN + self.to.lock.args().len())
    }

    /// Puts each lot into the first transaction that has room for it.
    fn pack(&self, planner: &Planner, lots: Vec<Lot>) -> Vec<Load> {
        let room = self.room(planner);
        let mut loads = Vec::<Load>::new();
        for lot in lots {
            let fits = |load: &Load| {
                let reads = (load.lots.len() + 1) * (load.inputs + lot.cells.len());
                let cycles = load.cycles + lot.cycles + reads as u64 * CYCLES_PER_INPUT;
                load.bytes + lot.bytes() <= room && cycles <= planner.view.info.max_cycles
            };
            let at = loads.iter().position(fits).unwrap_or(loads.len());
            loads.resize_with(loads.len().max(at + 1), Load::default);
            let load = &mut loads[at];
            load.bytes += lot.bytes();
            load.inputs += lot.cells.len();
            load.cycles += lot.cycles;
            load.lots.push(lot);
        }
        loads
    }
}

impl Lot {
    fn bytes(&self) -> usize {
        signature_len(&self.account) + self.cells.len() * CellInput::TOTAL_SIZE
    }
}

fn signature_len(account: &Account) -> usize {
    WITNESS_LEN + account.owner().max_lock_field_len()
}
