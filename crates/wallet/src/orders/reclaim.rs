//! Taking a code cell's CKB back.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::build::Drafter;
use ckb_sphincs_core::cell::{Cell, plain_output, total};
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{OutPoint, Script};

use super::{CellOwner, Note, Order, Plan, Planner};
use crate::cause::Cause;
use crate::checks::{Destination, Destinations};
use crate::code::Codes;
use crate::funds::{Holdings, Reason};

/// Destroys a cell with a lock's code, and makes plain CKB of it.
#[derive(Clone, Debug)]
pub struct Reclaim {
    /// The code cell.
    pub cell: OutPoint,
    /// Whose it is.
    pub from: CellOwner,
    /// Who gets the CKB. The default is the address that the cell is under.
    pub to: Option<Destination>,
    /// Whether to go ahead although funds lie under the code, and no other cell keeps it. Without
    /// this, anyone could hold the CKB hostage with one small cell.
    pub may_freeze: bool,
}

impl Order for Reclaim {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        vec![format!("reclaim {}", out_point_to_text(&self.cell))]
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let codes = planner.codes;
        let (cell, _) = planner.movable_cell(&self.cell)?;
        let code = code_in(codes, &cell)?;
        // A transaction can run the very code that it spends.
        codes.add_lead(&code, self.cell.clone());
        let from = self.from.sources_of(&cell, planner)?;
        let to = match &self.to {
            Some(to) => to.clone(),
            None => Destinations::new(codes, false)
                .check(from.change_lock(&cell.output.lock()).clone())?,
        };
        let notes = match codes.successor(&code, &cell)? {
            Some(copy) => {
                let name = out_point_to_text(&copy.out_point);
                vec![format!("the funds under this code will depend on cell {name}").into()]
            }
            None => self.check_last_copy(codes, &code, &to.lock)?,
        };
        let mut facts = Facts::default();
        facts.give_up_code(self.cell.clone());
        let planner = planner.spending(&from)?;
        let drafter = Drafter {
            facts: &facts,
            ..planner.drafter(&from.accounts, &[])
        };
        let output = (plain_output(&to.lock, 0), Bytes::new());
        let draft = drafter.drain(&[cell], &[], output, &[])?;
        let others = draft.inputs().iter().filter(|it| it.out_point != self.cell);
        planner.view.verify_inputs(others, |_| ())?;
        Ok(Plan {
            notes,
            ..draft.into()
        })
    }
}

impl Reclaim {
    /// The cells that hold a lock's code, and so are what this order is for. It asks no node.
    pub fn cells_in(codes: Codes, holdings: &Holdings) -> Vec<Cell> {
        let cells = holdings.left_for(Reason::Data);
        cells
            .filter(|it| code_in(codes, it).is_ok())
            .cloned()
            .collect()
    }

    /// Refuses to freeze the cell's own CKB, and unless that is allowed, anyone else's.
    fn check_last_copy(&self, codes: Codes, code: &Deployment, to: &Script) -> Result<Vec<Note>> {
        if code.as_named_by(to).is_some() {
            return Err(Cause::ReclaimUnderItself.into());
        }
        let mut frozen = codes.cells_under(code)?;
        frozen.retain(|it| it.out_point != self.cell);
        if frozen.is_empty() {
            return Ok(Vec::new());
        }
        let harm = Cause::WouldFreeze {
            amount: Ckb(total(&frozen)),
            cells: frozen.len(),
        };
        if !self.may_freeze {
            return Err(harm.into());
        }
        Ok(vec![harm.to_string().into()])
    }
}

/// The released or recorded lock in a cell. Any other data could be worth more than its CKB.
fn code_in(codes: Codes, cell: &Cell) -> Result<Deployment> {
    let name = out_point_to_text(&cell.out_point);
    ensure!(
        cell.output.type_().is_none(),
        Refused,
        "cell {name} has a type script, by which addresses may name its code. Nobody could bring \
         that code back"
    );
    let registry = codes.registry;
    let mut known = registry.deployments().iter().chain(registry.unrecorded());
    let hash = data_hash(&cell.data);
    let code = known.find(|it| *it.data_hash() == hash && it.is_held_by(cell));
    code.cloned()
        .ok_or_else(|| error!(Refused, "cell {name} holds no released or recorded lock"))
}
