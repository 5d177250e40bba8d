//! The conformance suite for a [`Store`].
//!
//! A store that is wrong can make a wallet pay twice, so run this on any that you write:
//!
//! ```
//! # use ckb_sphincs_node::MemoryStore as MyStore;
//! let store = MyStore::default();
//! ckb_sphincs_testkit::store::check(|| store.clone()).unwrap();
//! ```
//!
//! The suite cannot cut the power or damage your storage. Test these rules yourself, for which
//! [`samples`] has records:
//!
//! - Changes that `apply` has confirmed survive a crash, and others are made whole or not at all.
//! - Storage that is damaged or out of reach gives an error, and never an empty or altered answer.
//! - A lock keeps other processes out, and is freed when its process dies.
//! - No query takes longer as payments pile up.

mod lists;
mod payments;
pub mod samples;
mod sharing;

use std::fmt::{self, Debug};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Query, Record, Store};

/// A rule that a store has broken.
#[derive(Debug)]
pub struct Violation {
    /// The rule.
    pub rule: &'static str,
    /// What the store did.
    pub detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.rule, self.detail)
    }
}

impl std::error::Error for Violation {}

type Test = fn(&Subject) -> Result<()>;

const RULES: [(&str, Test); 18] = [
    ("a new chain has no records", payments::starts_empty),
    ("every field is kept", payments::keeps_fields),
    ("ids are compared exactly", payments::compares_ids),
    ("payments keep their order", payments::keeps_order),
    ("saving replaces a payment whole", payments::replaces),
    ("removing frees the id and attempts", payments::removes),
    ("another revision is a conflict", payments::checks_revisions),
    ("ids and attempts are unique", payments::keeps_unique),
    ("a conflict changes nothing", payments::is_atomic),
    ("inputs are found by hash", lists::finds_inputs),
    ("an address has one checkpoint", lists::keeps_checkpoints),
    ("deployments are sorted", lists::keeps_deployments),
    ("a safe cell is kept once", lists::keeps_safe_cells),
    ("tokens are sorted", lists::keeps_tokens),
    ("chains share nothing", sharing::separates_chains),
    ("a lock has one holder", sharing::locks),
    ("no write is lost or half seen", sharing::serialises_writes),
    ("one of many gets an id", sharing::gives_an_id_once),
];

/// Tests a store, and returns the first rule that it breaks.
///
/// Each call of `open` must give a new handle on the same storage, as another process would have.
/// It is called often, and from several threads. The suite writes under made-up genesis hashes and
/// does not clean up, so give it storage that is new and that you can throw away.
pub fn check<'a, S: Store + 'a>(open: impl Fn() -> S + Sync) -> std::result::Result<(), Violation> {
    let open = || Box::new(open()) as Box<dyn Store>;
    for (rule, test) in RULES {
        let subject = Subject {
            open: &open,
            network: Network(samples::hash(rule)),
        };
        test(&subject).map_err(|cause| Violation {
            rule,
            detail: cause.to_string(),
        })?;
    }
    Ok(())
}

/// One chain of the store. Each call takes a new handle, so that no handle's cache can answer.
struct Subject<'a, 's> {
    open: &'a (dyn Fn() -> Box<dyn Store + 's> + Sync),
    network: Network,
}

impl<'s> Subject<'_, 's> {
    fn store(&self) -> Box<dyn Store + 's> {
        (self.open)()
    }

    fn find(&self, query: Query) -> Result<Vec<Record>> {
        self.store().payments(&self.network, query)
    }

    fn finds(&self, query: Query, expected: &[&Record]) -> Result<()> {
        let found = self.find(query)?;
        same(&format!("{query:?}"), &Vec::from_iter(&found)[..], expected)
    }

    fn apply(&self, changes: &ChangeSet) -> Result<()> {
        let applied = self.store().apply(&self.network, changes)?;
        same("a valid change", &applied, &Applied::Done)
    }

    fn refuses(&self, what: &str, changes: &ChangeSet) -> Result<()> {
        let applied = self.store().apply(&self.network, changes)?;
        same(what, &applied, &Applied::Conflict)
    }

    /// Returns the record as it must now be stored.
    fn save(&self, record: &Record) -> Result<Record> {
        self.apply(&samples::saving([record]))?;
        Ok(samples::saved(record))
    }
}

fn same<T: PartialEq + Debug + ?Sized>(what: &str, found: &T, expected: &T) -> Result<()> {
    ensure!(
        found == expected,
        Verification,
        "{what} gave {:.2000}, and must give {:.2000}",
        format!("{found:?}"),
        format!("{expected:?}")
    );
    Ok(())
}
