//! A first, small move out of a secp256k1 wallet.

use ckb_sphincs_core::Result;

use super::{Order, Plan, Planner, Transfer};

const KEYS_ARE_PUBLISHED: &str = "this trial publishes the secp256k1 public key of each address \
     that it spends from, and the change stays under such a key. Spend from the new address once, \
     to see that you can, and then move the rest soon";

/// Moves an amount of plain CKB under a SPHINCS+ lock, and leaves all else where it is.
#[derive(Clone, Debug)]
pub struct Trial(pub Transfer);

impl Order for Trial {
    fn payer(&self) -> Vec<u8> {
        self.0.payer()
    }

    fn names(&self) -> Vec<String> {
        self.0.names()
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let mut plan = self.0.plan(planner)?;
        plan.notes.push(KEYS_ARE_PUBLISHED.into());
        Ok(plan)
    }
}
