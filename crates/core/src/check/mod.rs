//! What is checked before a transaction that other code has built is signed.
//!
//! These are the rules of a [`Draft`](crate::draft::Draft), less those that a dApp has reason to
//! break. An unknown lock or type script is no reason to refuse, and neither are other people's
//! inputs. Nothing here does I/O: [`Checker::wanted`] says what to fetch into the [`Evidence`].

mod claims;
mod evidence;
mod inputs;
mod intent;
mod outputs;
mod refusal;
mod reviewing;

use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::Script;

pub(crate) use self::evidence::check_cells;
pub use self::evidence::{Evidence, Wanted};
pub use self::intent::Intent;
pub(crate) use self::outputs::check_fit;
pub use self::refusal::Refusal;

use self::claims::Claims;
use crate::Result;
use crate::address::Network;
use crate::asset::{fee_of, token};
use crate::cell::Cell;
use crate::fee::Fees;
use crate::owner::Owner;
use crate::registry::Registry;
use crate::report::Decimal;

/// Checks and reviews transactions for one key or multisig.
#[derive(Clone, Debug)]
pub struct Checker {
    owner: Owner,
    /// Every way in which the same keys can own a cell, with its args.
    forms: Vec<(Owner, Bytes)>,
    /// The owner's addresses, where the caller has said which they are.
    locks: Vec<Script>,
    /// One for each chain that the transaction could be for.
    registries: Vec<Registry>,
}

impl Checker {
    /// For signatures by `owner` on this chain.
    pub fn new(owner: Owner, network: Network) -> Self {
        Self::with(owner, Vec::new(), vec![Registry::new(network, Vec::new())])
    }

    /// For a chain that is not known. It refuses only the outputs that no chain could spend.
    pub fn on_any_chain(owner: Owner) -> Self {
        let networks = [Network(H256::default()), Network::MAINNET, Network::TESTNET];
        let registries = networks.map(|network| Registry::new(network, Vec::new()));
        Self::with(owner, Vec::new(), registries.into())
    }

    pub(crate) fn with(owner: Owner, locks: Vec<Script>, registries: Vec<Registry>) -> Self {
        let mut forms = vec![owner.clone()];
        if let [key] = owner.keys() {
            forms.extend(Owner::forms_of(key).into_iter().filter(|it| *it != owner));
        }
        Self {
            owner,
            forms: forms.iter().map(|it| (it.clone(), it.args())).collect(),
            locks,
            registries,
        }
    }

    /// Who signs.
    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    /// What the checks of `tx` need beside `cells`, which are those of all its inputs.
    pub fn wanted(&self, tx: &TransactionView, cells: &[Cell]) -> Wanted {
        Wanted::of(tx, cells, self.needs_parents())
    }

    /// Fails, with a [`Refusal`] as its cause, if `tx` loses more than `intent` allows.
    pub fn check(&self, tx: &TransactionView, evidence: &Evidence, intent: &Intent) -> Result<()> {
        evidence.check(tx, self.needs_parents())?;
        let outputs: Vec<Cell> = Cell::outputs_of(tx).collect();
        let claims = Claims::of(tx, evidence);
        let refusals = self.refusals(evidence, &outputs, &claims, intent)?;
        match refusals.into_iter().next() {
            Some(refusal) => Err(refusal.into()),
            None => fee_of(evidence.cells(), claims.most_earned(), &outputs).map(drop),
        }
    }

    /// Only the all-in-one lock signs what the inputs hold. Under any other, a node that
    /// understated a cell could have the difference paid to miners.
    fn needs_parents(&self) -> bool {
        !matches!(self.owner, Owner::AllInOne(_))
    }

    fn refusals(
        &self,
        evidence: &Evidence,
        outputs: &[Cell],
        claims: &Claims,
        intent: &Intent,
    ) -> Result<Vec<Refusal>> {
        let inputs = evidence.cells();
        let mut refusals = self.unspendable(outputs, intent);
        refusals.extend(self.unmeant(inputs, intent));
        for (type_hash, amount) in token::burnt(inputs, outputs, &evidence.facts)? {
            if amount > intent.burn.get(&type_hash).copied().unwrap_or(0) {
                let amount = Decimal(amount);
                refusals.push(Refusal::TokenBurnt { type_hash, amount });
            }
        }
        refusals.extend(fee_refusal(inputs, outputs, claims, intent.max_fee));
        Ok(refusals)
    }
}

fn fee_refusal(inputs: &[Cell], outputs: &[Cell], claims: &Claims, cap: u64) -> Option<Refusal> {
    if let Some(input) = claims.unknown() {
        return Some(Refusal::UnknownEarnings { input });
    }
    let fees = Fees {
        max: cap,
        ..Fees::default()
    };
    let excessive = |earned: u64| {
        let fee = fee_of(inputs, earned, outputs).ok()?;
        fees.check_cap(fee).is_err().then_some(fee)
    };
    let fee = excessive(claims.most_earned())?;
    Some(match claims.inexact() {
        Some(input) if excessive(claims.least_earned()).is_none() => {
            Refusal::UnknownEarnings { input }
        }
        _ => Refusal::FeeOverCap {
            fee: Decimal(fee),
            cap: Decimal(cap),
        },
    })
}
