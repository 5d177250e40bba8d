//! A transaction that pays in sUDT or xUDT tokens, and perhaps in CKB too.

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::{ErrorKind, Result};

use super::accounts;
use super::sending::{Sending, Share, Sums};
use super::stock::Stock;
use crate::cause::Cause;
use crate::code::CodeFinder;
use crate::funds::Holdings;
use crate::orders::Planner;

impl Sending<'_> {
    pub(super) fn token_draft(
        &self,
        planner: &Planner,
        sums: &Sums,
        holdings: Holdings,
    ) -> Result<Draft> {
        let mut finder = CodeFinder::new(planner.view, self.type_deps);
        let mut facts = Facts::default();
        let mut stocks = Vec::new();
        for (&name, &sum) in sums {
            let stock = Stock::find(
                planner.view,
                (name, sum),
                &holdings,
                &mut finder,
                &mut facts,
            )?;
            if let Some(label) = &stock.token.label {
                facts.add_label(&stock.token.script, label.clone());
            }
            stocks.push(stock);
        }
        let plain = holdings.spendable;
        let anchor = planner.anchor_among(stocks.iter().flat_map(Stock::cells).chain(&plain))?;
        let are_chosen = !planner.coins.chosen.is_empty();
        for stock in &mut stocks {
            stock.select(anchor.as_ref(), are_chosen)?;
        }

        let mut paid = self.payees_outputs(&stocks)?;
        let takes_all = sums.values().any(Option::is_none);
        // An asset account cannot take a cell's extra data along.
        let accounts = if takes_all && paid.iter().any(|it| it.1.len() > size_of::<u128>()) {
            Vec::new()
        } else {
            accounts::top_up(planner, &mut paid, &facts)?
        };
        let mut deps = self.type_deps.to_vec();
        deps.extend(stocks.iter().map(|stock| stock.code.as_dep()));
        for account in &accounts {
            let code = finder.lock_code(&account.output.lock())?;
            deps.push(code.ok_or(Cause::NoAccountCode)?.as_dep());
        }
        let mut drafter = planner.drafter(&self.from.accounts, &deps);
        drafter.facts = &facts;

        let is_forced = |cell: &&Cell| are_chosen || Some(*cell) == anchor.as_ref();
        let others = Vec::from_iter(plain.iter().filter(is_forced).chain(&accounts).cloned());
        let pay = |stocks: &[Stock], spare: &[Cell], may_join_payee: bool| {
            let inputs = stocks.iter().flat_map(Stock::cells).chain(&others);
            let inputs = Vec::from_iter(inputs.cloned());
            let first = inputs[0].output.lock();
            let usual = self.from.change_lock(&first).clone();
            let keeper = self.from.keeper(&usual);
            let mut outputs = paid.clone();
            for stock in stocks {
                outputs.extend(stock.change(keeper)?);
            }
            let change = Change {
                lock: (*keeper != usual).then_some(keeper),
                may_join_output: may_join_payee || outputs.len() > paid.len(),
            };
            drafter.pay(&outputs, &inputs, spare.to_vec(), change)
        };

        let mut draft = pay(&stocks, &plain, false);
        if takes_all && accounts.is_empty() {
            // Failing that, the cells go with their own capacity and no more, as in a conversion.
            return draft.or_else(|error| pay(&stocks, &[], true).or(Err(error)));
        }
        let mut count = 1;
        while (draft.as_ref()).is_err_and(|error| error.kind() == ErrorKind::Funds)
            && stocks.iter_mut().any(|stock| stock.merge_spare(count))
        {
            draft = pay(&stocks, &plain, false);
            count = count.saturating_mul(2);
        }
        draft
    }

    /// A new cell for each share.
    fn payees_outputs(&self, stocks: &[Stock]) -> Result<Vec<Output>> {
        let hashes = Vec::from_iter(stocks.iter().map(|stock| stock.token.type_hash()));
        let token_of = |share: &Share| -> Option<&Token> {
            let at = hashes.iter().position(|hash| Some(hash) == share.token)?;
            Some(&stocks[at].token)
        };
        let mut outputs = Vec::new();
        for share in &self.shares {
            match (token_of(share), share.amount) {
                (None, _) => outputs.push(share.plain_output()?),
                (Some(token), Some(amount)) => outputs.push(token.output(share.to, amount, &[])),
                (Some(_), None) => outputs.extend(stocks[0].all_to(share.to)?),
            }
        }
        Ok(outputs)
    }
}
