//! Paying in an sUDT or xUDT token.

use std::cmp::Reverse;

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::packed::Script;

use super::{Sending, Share};
use crate::cause::Cause;
use crate::code::CodeFinder;
use crate::funds::{Holdings, Reason};
use crate::orders::Planner;

impl Sending<'_> {
    /// Pays `sum` of a token, or all of it.
    pub(super) fn token_draft(
        &self,
        planner: &Planner,
        name: &H256,
        sum: Option<u128>,
        holdings: Holdings,
    ) -> Result<Draft> {
        let (cells, code) = self.cells_and_code(planner, name, &holdings)?;
        let mut facts = Facts::default();
        facts.add_token_code(&code);
        let with_token = |cell: &Cell| Some((cell.clone(), Token::of(cell, &facts)?));
        let mut held: Vec<(Cell, Token)> = cells.iter().filter_map(with_token).collect();
        ensure!(
            !held.is_empty(),
            Refused,
            "{name:#x} is neither an sUDT nor an xUDT: move its cells whole, by their out points"
        );

        // The anchor first, then the largest amounts, and cells with extra data only if need be.
        let anchor = planner.anchor_among(held.iter().map(|(cell, _)| cell))?;
        held.sort_by_key(|(cell, token)| {
            let is_anchor = Some(cell) == anchor.as_ref();
            (!is_anchor, !token.extra.is_empty(), Reverse(token.amount))
        });
        let are_chosen = !planner.coins.chosen.is_empty();
        if let Some(sum) = sum {
            let needed = cells_for(sum, &held)?;
            if !are_chosen {
                held.truncate(needed);
            }
        }
        let (mut cells, tokens): (Vec<Cell>, Vec<Token>) = held.into_iter().unzip();
        let usual = cells[0].output.lock();
        let keeper = self.from.keeper(&usual);
        let outputs = self.token_outputs(&tokens, sum, keeper)?;
        if are_chosen {
            cells.extend_from_slice(&holdings.spendable);
        }

        let deps = [self.type_deps, &[code.as_dep()]].concat();
        let mut drafter = planner.drafter(&self.from.accounts, &deps);
        drafter.facts = &facts;
        let lock = (*keeper != usual).then_some(keeper);
        let pay = |spare, may_join_output| {
            let change = Change {
                lock,
                may_join_output,
            };
            drafter.pay(&outputs, &cells, spare, change)
        };
        match sum {
            Some(_) => pay(holdings.spendable, outputs.len() > self.shares.len()),
            // Failing that, the cells go with their own capacity and no more, as in a conversion.
            None => {
                pay(holdings.spendable, false).or_else(|error| pay(Vec::new(), true).or(Err(error)))
            }
        }
    }

    /// The payer's cells with this type hash, and the cell with the code of that type.
    fn cells_and_code(
        &self,
        planner: &Planner,
        name: &H256,
        holdings: &Holdings,
    ) -> Result<(Vec<Cell>, Cell)> {
        let has_type = |cell: &&Cell| {
            let script = cell.output.type_().to_opt();
            script.is_some_and(|it| it.calc_script_hash() == name.into())
        };
        let listed = holdings.left_for(Reason::TypeScript).filter(has_type);
        let cells = planner.view.whole(listed.cloned().collect())?;
        let Some(script) = cells.first().and_then(|cell| cell.output.type_().to_opt()) else {
            return Err(error!(Funds, "there is none of token {name:#x} to send"));
        };
        let mut finder = CodeFinder::new(planner.view, self.type_deps);
        let code = finder.type_code(&script, &Vec::from_iter(&cells))?;
        Ok((cells, code.ok_or(Cause::NoTokenCode)?))
    }

    /// The payees' cells, and then the payer's: the rest, and each cell's extra data.
    fn token_outputs(
        &self,
        tokens: &[Token],
        sum: Option<u128>,
        payer: &Script,
    ) -> Result<Vec<Output>> {
        let Some(sum) = sum else {
            let outputs = token::merged(tokens, self.shares[0].to)?;
            ensure!(
                !outputs.is_empty(),
                Funds,
                "the token's cells are all empty"
            );
            return Ok(outputs);
        };
        let token = &tokens[0];
        let paid = |share: &Share| token.output(share.to, share.amount.unwrap_or_default(), &[]);
        let mut outputs = Vec::from_iter(self.shares.iter().map(paid));
        let mut rest = token::sum(tokens)? - sum;
        for carrier in tokens.iter().filter(|it| !it.extra.is_empty()) {
            outputs.push(token.output(payer, std::mem::take(&mut rest), &carrier.extra));
        }
        if rest > 0 {
            outputs.push(token.output(payer, rest, &[]));
        }
        Ok(outputs)
    }
}

/// How many of the first cells it takes to have `amount`.
fn cells_for(amount: u128, held: &[(Cell, Token)]) -> Result<usize> {
    let mut sum = 0u128;
    for (at, (_, token)) in held.iter().enumerate() {
        sum = sum.saturating_add(token.amount);
        if sum >= amount {
            return Ok(at + 1);
        }
    }
    let short = amount - sum;
    Err(error!(
        Funds,
        "{short} short: there is only {sum} of the token"
    ))
}
