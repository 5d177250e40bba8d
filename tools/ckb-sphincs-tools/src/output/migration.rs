//! A migration in words: its plan, and what stays once it is carried out.

use std::collections::HashSet;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::text::{counted, out_point_to_text};
use ckb_sphincs_wallet::orders::{Migrate, Plan, Summary};
use ckb_sphincs_wallet::report::MigrationReport;

use super::advice;

pub struct Migration<'a> {
    pub order: &'a Migrate,
    pub plan: &'a Plan,
    pub report: &'a MigrationReport,
}

impl Migration<'_> {
    /// What the user is asked to agree to.
    pub fn plan(&self, network: &Network, summary: &Summary, to: &Place) -> String {
        let mut text = format!("Migration on {network}, from {}\n", self.source());
        text += &self.moving(summary, to);
        text += &self.staying();
        for warning in to.warnings() {
            text += &format!("  WARNING {warning}\n");
        }
        text
    }

    /// What a run ends with. `still` opens its last line.
    pub fn outcome(&self, still: &str) -> String {
        let source = self.source();
        let heading = match (self.plan.drafts.is_empty(), self.plan.left.is_empty()) {
            (false, _) => String::new(),
            (true, false) => format!("Nothing can move now from {source}.\n"),
            (true, true) => format!("No cell was found to move from {source}.\n"),
        };
        heading + &self.staying() + &self.conclusion(still)
    }

    /// What is yet to be done and what was not looked at. The last line sums up all that stays.
    pub fn conclusion(&self, still: &str) -> String {
        let aftermath = &self.plan.aftermath;
        let remainder = &self.report.remainder;
        let mut text = String::new();
        for stake in &aftermath.handed_over {
            text += &format!("For the new owner's `dao claim`: {stake}\n");
        }
        if let Some(date) = &remainder.come_back {
            let flag = if self.plan.waiting.is_empty() {
                ""
            } else {
                " --dao"
            };
            text += &format!("Come back from about {date}, and run `migrate{flag}` again.\n");
        }
        text += &format!("Not searched: {}.\n", remainder.not_searched.join("; "));
        let place = match self.plan.left.len() {
            0 => "the places that were searched".into(),
            cells => counted(cells, "cell"),
        };
        let held = Ckb(remainder.remaining.0);
        text += &format!(
            "{still} under {}: {held} in {place}",
            self.order.from.name()
        );
        if let tokens @ 1.. = self.plan.left_tokens.len() {
            text += &format!(", with {}", counted(tokens, "token"));
        }
        if let tokens @ 1.. = aftermath.mintable.len() {
            text += &format!(", and the right to mint {}", counted(tokens, "token"));
        }
        text + ".\n"
    }

    fn source(&self) -> String {
        match self.report.addresses_found {
            None => "the old owner's addresses".into(),
            Some(1) => "1 address".into(),
            Some(count) => format!("{count} addresses"),
        }
    }

    fn moving(&self, summary: &Summary, to: &Place) -> String {
        let mut text = format!("  moves   {}\n", Ckb(summary.plain));
        for token in &summary.tokens {
            text += &format!("          {token}\n");
        }
        if summary.in_token_cells > 0 {
            let held = Ckb(summary.in_token_cells);
            text += &format!("          {held} in the cells of those tokens\n");
        }
        if !summary.whole.is_empty() {
            let held = in_cells(&summary.whole);
            text += &format!("          {held} that keep their type script and data\n");
        }
        let handed_over = self.plan.aftermath.handed_over.iter();
        let handed_over = Vec::from_iter(handed_over.map(|stake| stake.cell.clone()));
        if !handed_over.is_empty() {
            let held = in_cells(&handed_over);
            text += &format!("          {held} in the Nervos DAO, for the new owner to claim\n");
        }
        text += &format!("  to\n{to}");
        if !summary.claimed.is_empty() {
            let held = in_cells(&summary.claimed);
            let earned = Ckb(summary.earned);
            text += &format!("  claims  {held} from the Nervos DAO, and {earned} earned\n");
        }
        if !summary.requested.is_empty() {
            let held = in_cells(&summary.requested);
            text += &format!("  asks    for the withdrawal of {held}, which stop earning\n");
        }
        let transactions = counted(self.plan.drafts.len(), "transaction");
        let fees = Ckb(summary.fees);
        text + &format!("  costs   {fees} in fees, for {transactions}\n")
    }

    fn staying(&self) -> String {
        let Plan {
            waiting,
            left,
            left_tokens,
            aftermath,
            ..
        } = self.plan;
        let mut text = String::from_iter(waiting.iter().map(|it| format!("  waits   {it}\n")));
        let waiting = HashSet::<_>::from_iter(waiting.iter().map(|it| &it.cell.out_point));
        for (cell, reason) in left.iter().filter(|it| !waiting.contains(&it.0.out_point)) {
            let name = out_point_to_text(&cell.out_point);
            let refusal = aftermath.refusals.get(&cell.out_point).cloned();
            let why = refusal.unwrap_or_else(|| advice::reason(*reason));
            text += &format!("  stays   {name} ({}): {why}\n", Ckb(cell.capacity()));
        }
        for token in left_tokens {
            text += &format!("          in those cells: {token}\n");
        }
        for mintable in &aftermath.mintable {
            text += &format!(
                "  mints   {} token {:#x}: the key of {} can still mint it, and that right cannot \
                 move. Keep that key safe\n",
                mintable.token.standard,
                mintable.token.type_hash(),
                mintable.minter
            );
        }
        text
    }
}

fn in_cells(cells: &[Cell]) -> String {
    format!("{} in {}", Ckb(total(cells)), counted(cells.len(), "cell"))
}
