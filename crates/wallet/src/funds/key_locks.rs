//! Which of the locks beside the default one belong to which key of a secp256k1 wallet.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_types::packed::{CellDep, Script};

use super::{Family, Funds, SecpLocks, cheque_parties};
use crate::chain::Search;

/// The args of a key's default lock.
type Key = [u8; 20];

/// The locks in use on a chain, and a wallet's keys by the names that those locks have for them.
pub(crate) struct KeyLocks<'w> {
    pub in_use: SecpLocks<'w>,
    keys: Vec<Key>,
    by_name: HashMap<(Family, [u8; 20]), Key>,
}

impl<'w> Funds<'w> {
    /// `code_deps` may hold the code of those locks, on a dev chain.
    pub(crate) fn key_locks(&self, keys: &[Key], code_deps: &[CellDep]) -> Result<KeyLocks<'w>> {
        let in_use = SecpLocks::in_use(self.view, code_deps)?;
        let named = |family: Family| keys.iter().map(move |it| ((family, family.name(*it)), *it));
        Ok(KeyLocks {
            by_name: in_use.families().flat_map(named).collect(),
            keys: keys.to_vec(),
            in_use,
        })
    }

    /// The cells that these keys have beside their default locks, each with its key.
    pub(crate) fn beside_default(&self, keys: &[Key]) -> Result<Vec<(Cell, Key)>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let locks = self.key_locks(keys, &[])?;
        let holdings = self.search(&locks.searches()?, &[], &[])?;
        let with_key = |cell: &Cell| Some((cell.clone(), locks.key_of(&cell.output.lock())?));
        Ok(holdings.cells().filter_map(with_key).collect())
    }
}

impl KeyLocks<'_> {
    /// The searches that find each of the wallet's cells under these locks once.
    pub fn searches(&self) -> Result<Vec<Search>> {
        let by_start = self.keys.iter().flat_map(|key| self.in_use.searches(*key));
        let by_start = by_start.filter_map(|(it, search)| (it != Family::Cheque).then_some(search));
        let mut cheques = self.in_use.cheques()?;
        let mut seen = HashSet::new();
        cheques.retain(|lock| self.key_of(lock).is_some() && seen.insert(lock.clone()));
        Ok(by_start.chain(cheques.iter().map(Search::exact)).collect())
    }

    /// The key that `lock` names. Of a cheque between two of the keys, that is the sender.
    pub fn key_of(&self, lock: &Script) -> Option<Key> {
        match self.in_use.family_of(lock)? {
            Family::Cheque => {
                let [receiver, sender] = self.cheque_keys(lock);
                sender.or(receiver)
            }
            family => self.named(family, *lock.args().raw_data().first_chunk()?),
        }
    }

    /// The wallet's keys that are the receiver and the sender, if `lock` is a cheque.
    pub fn cheque_keys(&self, lock: &Script) -> [Option<Key>; 2] {
        let is_cheque = self.in_use.family_of(lock) == Some(Family::Cheque);
        let parties = is_cheque.then(|| cheque_parties(lock)).flatten();
        parties.map_or([None; 2], |it| {
            it.map(|name| self.named(Family::Cheque, name))
        })
    }

    fn named(&self, family: Family, name: [u8; 20]) -> Option<Key> {
        self.by_name.get(&(family, name)).copied()
    }
}
