//! The payer's cells of one token, and which of them a payment spends.

use std::cmp::Reverse;

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::packed::Script;

use crate::cause::Cause;
use crate::code::CodeFinder;
use crate::funds::{Holdings, Reason};
use crate::tokens::label_of;
use crate::view::View;

/// xUDT fails past 2,048 inputs.
const MAX_CELLS: usize = 2000;

pub(super) struct Stock {
    /// Any amount of it, with its label.
    pub token: Token,
    /// The cell with its code.
    pub code: Cell,
    /// How much is paid, or none for all.
    sum: Option<u128>,
    /// Those that are spent.
    taken: Vec<(Cell, Token)>,
    /// Those that can still be merged with them, the one with the most CKB last.
    spare: Vec<(Cell, Token)>,
}

impl Stock {
    /// All cells of a token, whose code it teaches to `facts`.
    pub fn find(
        view: View,
        (name, sum): (&H256, Option<u128>),
        holdings: &Holdings,
        finder: &mut CodeFinder,
        facts: &mut Facts,
    ) -> Result<Self> {
        let has_type = |cell: &&Cell| {
            let script = cell.output.type_().to_opt();
            script.is_some_and(|it| it.calc_script_hash() == name.into())
        };
        let listed = holdings.left_for(Reason::TypeScript).filter(has_type);
        let cells = view.whole(listed.cloned().collect())?;
        let Some(script) = cells.first().and_then(|cell| cell.output.type_().to_opt()) else {
            return Err(error!(Funds, "there is none of token {name:#x} to send"));
        };
        let code = finder.type_code(&script, &Vec::from_iter(&cells))?;
        let code = code.ok_or(Cause::NoTokenCode)?;
        facts.add_token_code(&code);

        let with_token = |cell: Cell| Token::of(&cell, facts).map(|token| (cell, token));
        let taken = Vec::from_iter(cells.into_iter().filter_map(with_token));
        ensure!(
            !taken.is_empty(),
            Refused,
            "{name:#x} is neither an sUDT nor an xUDT: move its cells whole, by their out points"
        );
        let mut token = taken[0].1.clone();
        token.label = label_of(view, &token);
        Ok(Self {
            token,
            code,
            sum,
            taken,
            spare: Vec::new(),
        })
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.taken.iter().map(|(cell, _)| cell)
    }

    /// Keeps what the payment needs: the anchor first, then the largest amounts, and cells with
    /// extra data only if need be. Cells that the user has chosen are all spent.
    pub fn select(&mut self, anchor: Option<&Cell>, are_chosen: bool) -> Result<()> {
        self.taken.sort_by_key(|(cell, token)| {
            let is_anchor = Some(cell) == anchor;
            (!is_anchor, !token.extra.is_empty(), Reverse(token.amount))
        });
        let Some(sum) = self.sum else {
            return Ok(());
        };
        let needed = self.cells_for(sum)?;
        if !are_chosen {
            self.spare = self.taken.split_off(needed);
            // A cell with extra data has to be made again, so it frees nothing.
            self.spare.retain(|(_, token)| token.extra.is_empty());
            self.spare.sort_by_key(|(cell, _)| cell.capacity());
        }
        Ok(())
    }

    /// Spends up to `count` more cells, whose CKB is then free. Returns whether there were any.
    pub fn merge_spare(&mut self, count: usize) -> bool {
        let room = MAX_CELLS.saturating_sub(self.taken.len());
        let count = count.min(room).min(self.spare.len());
        let rest = self.spare.len() - count;
        self.taken.extend(self.spare.drain(rest..));
        count > 0
    }

    /// The fewest cells that bring all of it to `payee`.
    pub fn all_to(&self, payee: &Script) -> Result<Vec<Output>> {
        let outputs = token::merged(&self.tokens(), payee)?;
        ensure!(
            !outputs.is_empty(),
            Funds,
            "the token's cells are all empty"
        );
        Ok(outputs)
    }

    /// What returns to the payer: the rest, and each cell's extra data.
    pub fn change(&self, payer: &Script) -> Result<Vec<Output>> {
        let Some(sum) = self.sum else {
            return Ok(Vec::new());
        };
        let tokens = self.tokens();
        let mut rest = token::sum(&tokens)? - sum;
        let mut outputs = Vec::new();
        for carrier in tokens.iter().filter(|it| !it.extra.is_empty()) {
            outputs.push(carrier.output(payer, std::mem::take(&mut rest), &carrier.extra));
        }
        if rest > 0 {
            outputs.push(self.token.output(payer, rest, &[]));
        }
        Ok(outputs)
    }

    fn tokens(&self) -> Vec<Token> {
        self.taken.iter().map(|(_, token)| token.clone()).collect()
    }

    /// How many of the first cells it takes to have `amount`.
    fn cells_for(&self, amount: u128) -> Result<usize> {
        let mut sum = 0u128;
        for (at, (_, token)) in self.taken.iter().enumerate() {
            sum = sum.saturating_add(token.amount);
            if sum >= amount {
                return Ok(at + 1);
            }
        }
        let short = self.token.with_amount(amount - sum).number();
        let held = self.token.with_amount(sum);
        Err(error!(Funds, "{short} short: there is only {held}"))
    }
}
