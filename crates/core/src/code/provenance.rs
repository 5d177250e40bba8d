//! Whose code holds the money: which build it is, and who can take it away or replace it.

use std::fmt;

use ckb_types::core::ScriptHashType;
use ckb_types::packed::{OutPoint, Script};

use crate::deployment::Deployment;
use crate::releases::Standing;
use crate::text::{out_point_to_text, to_hex};

/// Where a binary comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Build {
    /// This project released it.
    Released(Standing),
    /// It is Nervos's own lock.
    Nervos,
    /// Neither. Only whoever made it knows what it does.
    Unreleased,
}

/// What keeps a lock's code on the chain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keeping {
    /// This cell, which nobody can spend.
    Permanent(OutPoint),
    /// A cell that someone can spend.
    Spendable {
        /// The cell.
        cell: OutPoint,
        /// The address that it is under.
        owner: String,
        /// What that address's lock is, in words.
        owner_lock: String,
        /// Whether that lock is known to obey SPHINCS+ keys alone.
        is_quantum_safe: bool,
    },
    /// No live cell with the code was found.
    Missing,
    /// No node was asked, or it could not search.
    Unchecked,
}

/// What is known of a lock's code. `Display` says who can spend or upgrade it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// The code, and how it is named.
    pub deployment: Deployment,
    /// Where it comes from.
    pub build: Build,
    /// What keeps it on the chain.
    pub keeping: Keeping,
}

impl Provenance {
    /// The start of the code hash, and which build it is.
    pub fn origin(&self) -> String {
        let code = self.deployment.origin();
        match self.build {
            Build::Released(Standing::Reference) => format!("{code}, a released reference build"),
            Build::Released(Standing::Superseded) => format!("{code}, an earlier released build"),
            Build::Released(_) => format!("{code}, a released build"),
            Build::Nervos => code,
            Build::Unreleased => format!("{code}, NOT A RELEASED BUILD"),
        }
    }

    /// The code's name, as the `lock` that it is or is only said to be.
    pub fn name_as(&self, lock: impl fmt::Display) -> String {
        match self.build {
            Build::Unreleased => format!("UNKNOWN code, said to be the {lock} ({})", self.origin()),
            _ => format!("{lock} ({})", self.origin()),
        }
    }

    /// The same, as the lock of its deployment.
    pub fn name(&self) -> String {
        self.name_as(self.deployment.kind())
    }

    /// The live cell with the code, if one is known.
    pub fn cell(&self) -> Option<&OutPoint> {
        match &self.keeping {
            Keeping::Permanent(cell) | Keeping::Spendable { cell, .. } => Some(cell),
            Keeping::Missing | Keeping::Unchecked => None,
        }
    }

    /// What to tell the user before funds move under this code.
    pub fn warnings(&self) -> Vec<String> {
        let code = format!("code {}", self.deployment.short_hash());
        let mut warnings = Vec::new();
        match self.build {
            Build::Released(_) => {}
            Build::Nervos => warnings.push(format!(
                "{code} is Nervos's lock, and not a released build of this project"
            )),
            Build::Unreleased => warnings.push(format!(
                "{code} is not a released build. It can pass every rehearsal and still let its \
                 author take the funds"
            )),
        }
        if self.deployment.is_upgradable() {
            warnings.push(format!(
                "{code} is not permanent: a quantum attacker can break the secp256k1 keys of its \
                 cell, replace the code and take the funds"
            ));
        } else if let Keeping::Spendable {
            owner,
            is_quantum_safe,
            ..
        } = &self.keeping
        {
            let attacker = if *is_quantum_safe {
                ""
            } else {
                ", and if that is a secp256k1 address, so can a quantum attacker"
            };
            warnings.push(format!(
                "{code} is not permanent: {owner} can spend its cell{attacker}. The funds are then \
                 frozen until someone deploys the same code again"
            ));
        }
        warnings
    }
}

/// The warning for a lock whose code is not known at all.
pub(crate) fn of_unknown(lock: &Script) -> String {
    let code = to_hex(&lock.code_hash().raw_data()[..4]);
    let upgrade = if lock.hash_type() == ScriptHashType::Type.into() {
        ", and whoever can spend its cell can replace it"
    } else {
        ""
    };
    format!(
        "code {code} is not a released build, nor a lock that this tool knows. It may let its \
         author take the funds{upgrade}"
    )
}

impl fmt::Display for Provenance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.keeping {
            Keeping::Permanent(cell) => {
                let cell = out_point_to_text(cell);
                return write!(out, "{cell}: permanent, nobody can spend or upgrade it");
            }
            Keeping::Spendable {
                cell,
                owner,
                owner_lock,
                ..
            } => {
                let cell = out_point_to_text(cell);
                write!(out, "{cell}: CAN BE SPENT by {owner} ({owner_lock})")?;
            }
            Keeping::Missing => write!(out, "NONE FOUND on this chain")?,
            Keeping::Unchecked => write!(out, "not checked")?,
        }
        if self.deployment.is_upgradable() {
            write!(out, "; its owners CAN UPGRADE the code")
        } else {
            write!(out, "; nobody can upgrade the code")
        }
    }
}
