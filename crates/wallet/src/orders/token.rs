//! Paying in an sUDT or xUDT token.

use std::cmp::Reverse;

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::packed::{CellDep, Script};

use super::{Order, Plan, Planner, terms, transfer};
use crate::cause::Cause;
use crate::checks::Destination;
use crate::code::CodeFinder;
use crate::funds::{Holdings, Reason, Sources};

/// A payee's lock, and how much of the token goes there.
type Share<'a> = (&'a Script, u128);

/// Pays an amount of one token. The payer's plain CKB supplies the new cell's capacity and the fee.
#[derive(Clone, Debug)]
pub struct TokenTransfer {
    /// The payer.
    pub from: Sources,
    /// The payee.
    pub to: Destination,
    /// The hash of the token's type script.
    pub token: H256,
    /// In the token's base units, or none for all of it.
    pub amount: Option<u128>,
    /// Where to look for the token's code first.
    pub type_deps: Vec<CellDep>,
}

impl Order for TokenTransfer {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        transfer::names(&self.what(), &self.from, &self.to)
    }

    fn terms(&self) -> Option<String> {
        Some(terms::line(&self.what(), &self.to.lock))
    }

    fn locks(&self) -> Vec<Script> {
        self.from.every_lock.clone()
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        ensure!(self.amount != Some(0), Input, "the amount is zero");
        let shares = [(&self.to.lock, self.amount.unwrap_or_default())];
        let mut plan = Plan::from(self.shared_out(planner, &shares)?);
        if self.amount.is_none() {
            (plan.notes).extend(planner.held_back(&self.from, &(&self.token).into())?);
        }
        Ok(plan)
    }
}

impl TokenTransfer {
    fn what(&self) -> String {
        terms::what(self.amount, Some(&self.token))
    }

    /// Pays the amount in these shares, which add up to it.
    pub(super) fn shared_out(&self, planner: &Planner, shares: &[Share]) -> Result<Draft> {
        planner.when_funded(&self.from, |holdings| self.draft(planner, holdings, shares))
    }

    fn draft(&self, planner: &Planner, holdings: Holdings, shares: &[Share]) -> Result<Draft> {
        let name = &self.token;
        let has_type = |cell: &&Cell| {
            let script = cell.output.type_().to_opt();
            script.is_some_and(|it| it.calc_script_hash() == name.into())
        };
        let listed = holdings.left_for(Reason::TypeScript).filter(has_type);
        let cells = planner.view.whole(listed.cloned().collect())?;
        let script = cells.first().and_then(|cell| cell.output.type_().to_opt());
        let script =
            script.ok_or_else(|| error!(Funds, "there is none of token {name:#x} to send"))?;
        let code = CodeFinder::new(planner.view, &self.type_deps)
            .type_code(&script, &Vec::from_iter(&cells))?;
        let code = code.ok_or(Cause::NoTokenCode)?;
        let mut facts = Facts::default();
        facts.add_token_code(&code);

        let with_token = |cell: &Cell| Some((cell.clone(), Token::of(cell, &facts)?));
        let held: Vec<(Cell, Token)> = cells.iter().filter_map(with_token).collect();
        ensure!(
            !held.is_empty(),
            Refused,
            "{name:#x} is neither an sUDT nor an xUDT: move its cells whole, by their out points"
        );
        let anchor = planner.anchor_among(held.iter().map(|(cell, _)| cell))?;
        let are_chosen = !planner.coins.chosen.is_empty();
        let (mut cells, tokens): (Vec<Cell>, Vec<Token>) =
            self.choose(held, anchor, are_chosen)?.into_iter().unzip();
        let usual = cells[0].output.lock();
        let keeper = self.from.keeper(&usual);
        let outputs = self.outputs(&tokens, keeper, shares)?;
        if are_chosen {
            cells.extend_from_slice(&holdings.spendable);
        }

        let deps = [&self.type_deps[..], &[code.as_dep()]].concat();
        let mut drafter = planner.drafter(&self.from.accounts, &deps);
        drafter.facts = &facts;
        let pay = |spare, may_join_output| {
            let lock = (*keeper != usual).then_some(keeper);
            drafter.pay(
                &outputs,
                &cells,
                spare,
                Change {
                    lock,
                    may_join_output,
                },
            )
        };
        match self.amount {
            Some(_) => pay(holdings.spendable, outputs.len() > shares.len()),
            // Failing that, the cells go with their own capacity and no more, as in a conversion.
            None => {
                pay(holdings.spendable, false).or_else(|error| pay(Vec::new(), true).or(Err(error)))
            }
        }
    }

    /// The anchor first, then the largest amounts, and cells with extra data only if need be.
    fn choose(
        &self,
        mut held: Vec<(Cell, Token)>,
        anchor: Option<Cell>,
        takes_each: bool,
    ) -> Result<Vec<(Cell, Token)>> {
        held.sort_by_key(|(cell, token)| {
            (
                Some(cell) != anchor.as_ref(),
                !token.extra.is_empty(),
                Reverse(token.amount),
            )
        });
        let Some(amount) = self.amount else {
            return Ok(held);
        };
        let mut sum = 0u128;
        let enough = held.iter().position(|(_, token)| {
            sum = sum.saturating_add(token.amount);
            sum >= amount
        });
        let last = enough.ok_or_else(|| {
            error!(
                Funds,
                "{} short: there is only {sum} of the token",
                amount - sum
            )
        })?;
        if !takes_each {
            held.truncate(last + 1);
        }
        Ok(held)
    }

    /// The payees' cells, and then the payer's: the rest, and each cell's extra data.
    fn outputs(&self, tokens: &[Token], payer: &Script, shares: &[Share]) -> Result<Vec<Output>> {
        let Some(amount) = self.amount else {
            let outputs = token::merged(tokens, &self.to.lock)?;
            ensure!(
                !outputs.is_empty(),
                Funds,
                "the token's cells are all empty"
            );
            return Ok(outputs);
        };
        let (token, mut rest) = (&tokens[0], token::sum(tokens)? - amount);
        let paid = shares
            .iter()
            .map(|(lock, amount)| token.output(lock, *amount, &[]));
        let mut outputs = Vec::from_iter(paid);
        for carrier in tokens.iter().filter(|it| !it.extra.is_empty()) {
            outputs.push(token.output(payer, std::mem::take(&mut rest), &carrier.extra));
        }
        outputs.extend((rest > 0).then(|| token.output(payer, rest, &[])));
        Ok(outputs)
    }
}
