//! What a holder or an address holds.

use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::releases::Standing;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::system::{data_hash, hash_type_name};
use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::Script;

use crate::{Holder, Holdings, LockChoice, LockCode, Wallet};

/// The cells under one address.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Balance {
    /// The address.
    pub place: Place,
    /// Its cells.
    pub holdings: Holdings,
    /// The sum of each token in them.
    pub tokens: Vec<Token>,
    /// What each cell in `holdings.left` holds, in the same order.
    pub assets: Vec<Asset>,
    /// What must be done before they can be spent, if the lock's code cell is not known.
    pub remedy: Option<String>,
}

impl Wallet<'_> {
    /// The cells under any lock.
    pub fn balance_of(&self, lock: Script) -> Result<Balance> {
        let holdings = self.holdings([&lock])?;
        let left = || holdings.left.iter().map(|(cell, _)| cell);
        let facts = self.token_facts(left())?;
        let assets: Vec<Asset> = left().map(|cell| Asset::of(cell, &facts)).collect();
        Ok(Balance {
            tokens: token::totals(&assets),
            assets,
            holdings,
            place: Place::of(lock, &self.registry)?,
            remedy: None,
        })
    }

    /// The holder's usual address under each recorded deployment, and every other address of the
    /// holder that has cells: under any released lock, in any form.
    pub fn balances(&self, holder: &Holder, choice: &LockChoice) -> Result<Vec<Balance>> {
        let [recorded, unrecorded] = holder.deployments(&self.registry, choice)?;
        let mut balances = Vec::new();
        for deployment in recorded.iter().chain(&unrecorded) {
            let is_recorded = recorded.contains(deployment);
            for (at, (owner, form)) in holder.places(deployment).into_iter().enumerate() {
                let mut balance = self.balance_of(form.lock(&owner))?;
                if balance.holdings.is_empty() && !(at == 0 && is_recorded) {
                    continue;
                }
                let mut description = format!("{owner} ({})", deployment.origin());
                if form != **deployment {
                    description += &format!(", as {}", hash_type_name(&balance.place.lock));
                }
                if !is_recorded {
                    description += ", not recorded here: use `deployment add` or `deploy` to spend";
                    balance.remedy = Some(self.remedy(deployment));
                }
                balance.place.description = description;
                balances.push(balance);
            }
        }
        ensure!(
            !balances.is_empty(),
            Refused,
            "no deployment on {} fits, so there is no address to look at: use `deployment add`",
            self.network()
        );
        Ok(balances)
    }

    /// Code is named by its hash, so any cell with the same bytes brings the funds back.
    fn remedy(&self, released: &Deployment) -> String {
        let (hash, set) = (released.data_hash(), released.kind().set());
        let is_embedded = LockCode::embedded().any(|code| data_hash(&code.binary) == *hash);
        let (target, folder) = match set {
            Some(set) => (format!("lock SET={set}"), set.to_string()),
            None => ("all-in-one".into(), "all-in-one".into()),
        };
        let built = |backend: &str| {
            format!(
                "`make {target} BACKEND={backend}`, then `deploy --permanent --bin \
                 build/{backend}/{folder}/sphincsplus_lock`"
            )
        };
        let again = match self.registry.standing(released) {
            _ if is_embedded && set.is_some() => "`deploy --permanent`".into(),
            _ if is_embedded => "`deploy --permanent --lock all-in-one`".into(),
            Some(Standing::Current) => built("tuned"),
            Some(Standing::Reference) => built("ref"),
            _ => "the binary of that earlier release and `deploy --permanent --bin FILE`".into(),
        };
        format!(
            "record a cell whose data hash is {hash:#x} with `deployment add --tx-hash HASH \
             --tx-index N`, or put that code on the chain with {again}"
        )
    }
}
