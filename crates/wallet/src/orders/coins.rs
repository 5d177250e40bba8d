//! Which cells an order may choose from, beyond those that the node lists as free.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::packed::{Byte32, OutPoint};

use super::{Note, Order, Plan, Planner};
use crate::funds::{Holdings, Reason, Sources};

#[derive(Clone, Default)]
pub(crate) struct Coins {
    /// The payer's own change in the pool, which no index lists.
    pub pooled: Vec<Cell>,
    /// The inputs of open transaction files.
    pub reserved: HashSet<OutPoint>,
    /// If there are any, all of these are spent and no others.
    pub chosen: Vec<OutPoint>,
    /// Whether to fail, and not to wait, while the pool is spending the cells that are needed.
    pub is_hasty: bool,
    /// Set when it has failed for that reason.
    pub was_busy: Rc<std::cell::Cell<bool>>,
}

impl Coins {
    /// Leaves in `holdings` what may be spent. The cells of an earlier attempt always may.
    pub fn narrow(&self, mut holdings: Holdings, reclaimed: &[Cell]) -> Result<Holdings> {
        if !self.chosen.is_empty() {
            return self.only_chosen(holdings);
        }
        let is_reserved =
            |cell: &Cell| self.reserved.contains(&cell.out_point) && !reclaimed.contains(cell);
        for (cell, reason) in &mut holdings.left {
            if matches!(reason, Reason::TypeScript | Reason::Dao) && is_reserved(cell) {
                *reason = Reason::Reserved;
            }
        }
        let reserved = holdings.spendable.extract_if(.., |cell| is_reserved(cell));
        (holdings.left).extend(reserved.map(|cell| (cell, Reason::Reserved)));
        Ok(holdings)
    }

    fn only_chosen(&self, holdings: Holdings) -> Result<Holdings> {
        let free = holdings.spendable.into_iter().map(|cell| (cell, None));
        let left = holdings
            .left
            .into_iter()
            .map(|(cell, why)| (cell, Some(why)));
        let all = free.chain(left).map(|it| (it.0.out_point.clone(), it));
        let (mut all, mut chosen) = (HashMap::<_, _>::from_iter(all), Holdings::default());
        for out_point in &self.chosen {
            let name = out_point_to_text(out_point);
            match all.remove(out_point) {
                Some((cell, None)) => chosen.spendable.push(cell),
                Some((cell, Some(Reason::TypeScript))) => {
                    chosen.left.push((cell, Reason::TypeScript));
                }
                Some((_, Some(why))) => {
                    return Err(error!(Refused, "cell {name} cannot be an input: {why}"));
                }
                None => {
                    return Err(error!(
                        Funds,
                        "cell {name} is spent, is not committed yet, or is not the payer's: \
                         `balance --cells` lists those that are"
                    ));
                }
            }
        }
        Ok(chosen)
    }
}

impl Planner<'_> {
    /// A warning for an order that asks for all cells of one type, if open files hold some back.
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

    /// Where all is sent, the cells say how much that is.
    fn terms(&self) -> Option<String> {
        let terms = self.order.terms()?;
        let mut cells: Vec<String> = self.inputs.iter().map(out_point_to_text).collect();
        cells.sort();
        Some(match terms.starts_with("all ") {
            true => format!("{terms} from {}", cells.join(" ")),
            false => terms,
        })
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let distinct: HashSet<&OutPoint> = self.inputs.iter().collect();
        let is_sound = !distinct.is_empty() && distinct.len() == self.inputs.len();
        ensure!(is_sound, Input, "name each input, and each only once");
        if let Some(anchor) = &planner.rival.anchor {
            ensure!(
                distinct.contains(anchor),
                Refused,
                "the inputs must include {}, so that only one attempt can commit",
                out_point_to_text(anchor)
            );
        }
        let mut planner = planner.clone();
        planner.coins.chosen = self.inputs.clone();
        let plan = self.order.plan(&planner)?;
        let spent = plan.drafts.iter().flat_map(|draft| draft.inputs());
        let spent: HashSet<&OutPoint> = spent.map(|cell| &cell.out_point).collect();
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
