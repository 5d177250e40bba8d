//! Which cells an order may choose from, beyond those that the node lists as free.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::{Note, Order, Plan, Planner, terms};
use crate::cause::Cause;
use crate::funds::{Holdings, Reason, Sources};

#[derive(Clone, Default)]
pub(crate) struct Coins {
    /// The payer's own change that is on its way into a block, which no index lists.
    pub unlisted: Vec<Cell>,
    /// The cells of open files and of other payments.
    pub reserved: HashSet<OutPoint>,
    /// Those of them that may be spent all the same, if they are chosen.
    pub yielding: HashSet<OutPoint>,
    /// If there are any, all of these are spent and no others.
    pub chosen: Vec<OutPoint>,
    /// The cells that were wanted, and that are reserved or being spent. They explain a shortfall.
    pub passed_over: Rc<RefCell<Vec<(OutPoint, Reason)>>>,
}

impl Coins {
    /// Leaves in `holdings` what may be spent. The cells of an earlier attempt always may.
    pub fn narrow(&self, mut holdings: Holdings, reclaimed: &[Cell]) -> Result<Holdings> {
        let is_reserved = |cell: &Cell| {
            let yields =
                self.yielding.contains(&cell.out_point) && self.chosen.contains(&cell.out_point);
            self.reserved.contains(&cell.out_point) && !reclaimed.contains(cell) && !yields
        };
        for (cell, reason) in &mut holdings.left {
            if matches!(reason, Reason::TypeScript | Reason::Dao) && is_reserved(cell) {
                *reason = Reason::Reserved;
            }
        }
        let reserved = holdings.spendable.extract_if(.., |cell| is_reserved(cell));
        holdings
            .left
            .extend(reserved.map(|cell| (cell, Reason::Reserved)));
        if !self.chosen.is_empty() {
            return self.only_chosen(holdings);
        }
        for (cell, reason) in &holdings.left {
            if matches!(reason, Reason::Reserved | Reason::BeingSpent) {
                let mut passed_over = self.passed_over.borrow_mut();
                passed_over.push((cell.out_point.clone(), *reason));
            }
        }
        Ok(holdings)
    }

    /// The error for a reserved cell that is asked for by name.
    pub fn refuse_reserved(&self, cell: &OutPoint) -> Error {
        self.passed_over
            .replace(vec![(cell.clone(), Reason::Reserved)]);
        error!(Funds, "cell {} is not free", out_point_to_text(cell))
    }

    fn only_chosen(&self, holdings: Holdings) -> Result<Holdings> {
        let free = holdings.spendable.into_iter().map(|cell| (cell, None));
        let left = holdings
            .left
            .into_iter()
            .map(|(cell, why)| (cell, Some(why)));
        let all = free.chain(left).map(|it| (it.0.out_point.clone(), it));
        let mut all = HashMap::<_, _>::from_iter(all);
        let mut chosen = Holdings::default();
        for out_point in &self.chosen {
            let name = out_point_to_text(out_point);
            match all.remove(out_point) {
                Some((cell, None)) => chosen.spendable.push(cell),
                Some((cell, Some(Reason::TypeScript))) => {
                    chosen.left.push((cell, Reason::TypeScript));
                }
                Some((_, Some(Reason::Reserved))) => return Err(self.refuse_reserved(out_point)),
                Some((_, Some(why))) => {
                    return Err(error!(Refused, "cell {name} cannot be an input: {why}"));
                }
                None => {
                    return Err(Cause::NotPayersCell(out_point.clone()).into());
                }
            }
        }
        Ok(chosen)
    }
}

impl Planner<'_> {
    /// A warning for an order that asks for all cells of one type, if others hold some back.
    pub(crate) fn held_back(&self, from: &Sources, type_hash: &Byte32) -> Result<Option<Note>> {
        if self.coins.reserved.is_empty() {
            return Ok(None);
        }
        let holdings = self.holdings(from.locks())?;
        let types = (holdings.left_for(Reason::Reserved)).flat_map(|it| it.output.type_().to_opt());
        let left = types
            .filter(|it| it.calc_script_hash() == *type_hash)
            .count();
        Ok((left > 0).then_some(Note::HeldBack(left)))
    }
}

/// An order that spends exactly these cells.
pub struct WithInputs {
    /// What to do.
    pub order: Box<dyn Order>,
    /// The cells, in order.
    pub inputs: Vec<OutPoint>,
}

impl Order for WithInputs {
    fn payer(&self) -> Vec<u8> {
        self.order.payer()
    }

    /// The same payment from other cells is still the same payment.
    fn names(&self) -> Vec<String> {
        self.order.names()
    }

    fn takes_all(&self) -> bool {
        self.order.takes_all()
    }

    fn terms(&self) -> Option<String> {
        let text = self.order.terms()?;
        if text.starts_with("all ") {
            return Some(terms::from_cells(&text, &self.inputs));
        }
        Some(text)
    }

    fn locks(&self) -> Vec<Script> {
        self.order.locks()
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let distinct: HashSet<&OutPoint> = self.inputs.iter().collect();
        let is_sound = !distinct.is_empty() && distinct.len() == self.inputs.len();
        ensure!(is_sound, Input, "name each input, and each only once");
        if let Some(anchor) = &planner.rival.anchor {
            // The anchor of a delegated spend is the owner's cell, which nobody has to name.
            let is_delegated = |it: &Cell| delegated::args_of(&it.output.lock()).is_some();
            ensure!(
                distinct.contains(anchor)
                    || (planner.view.proven_cells(&self.inputs)?.iter()).any(is_delegated),
                Refused,
                "the inputs must include {}, so that only one attempt can commit",
                out_point_to_text(anchor)
            );
        }
        let mut planner = planner.clone();
        planner.coins.chosen = self.inputs.clone();
        let plan = self.order.plan(&planner)?;
        let spent = plan.drafts.iter().flat_map(|draft| draft.own_inputs());
        let mut spent: HashSet<&OutPoint> = spent.map(|cell| &cell.out_point).collect();
        for draft in &plan.drafts {
            for input in draft.delegated() {
                let owners = &draft.inputs()[input.opener].out_point;
                if !distinct.contains(owners) {
                    spent.remove(owners);
                }
            }
        }
        if let Some(cell) = distinct.symmetric_difference(&spent).next() {
            let name = out_point_to_text(cell);
            return Err(error!(
                Refused,
                "this payment cannot spend exactly the inputs given: cell {name} holds something \
                 else"
            ));
        }
        Ok(plan)
    }
}
