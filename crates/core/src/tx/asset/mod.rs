//! What a cell holds, and so what a transaction that spends it must keep.
//!
//! | Asset | Rule |
//! |---|---|
//! | Plain CKB | All of it but the fee reappears. |
//! | A [token] | Its sum stays the same, and no cell's extra data is dropped. |
//! | A [DAO](dao) cell | It takes its next step, and a claim takes all that it has earned. |
//! | Code that its owner [gives up](Facts::give_up_code) | Only its CKB reappears. |
//! | Anything else | Its type script and data reappear unchanged. A [spore] has a witness that says so. |

pub mod dao;
mod facts;
mod label;
pub mod spore;
pub mod token;
pub mod top_up;

use std::collections::{HashMap, HashSet};

use ckb_types::core::TransactionView;

pub use self::facts::{Facts, Inclusion};

use self::token::Token;
use crate::amount::Ckb;
use crate::cell::{Cell, min_capacity, total};
use crate::owner::Owner;
use crate::text::out_point_to_text;
use crate::{Result, ensure, error};

/// What a cell holds beside its capacity.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Asset {
    /// Nothing: it has no type script and no data.
    Plain,
    /// An amount of an sUDT or xUDT token.
    Token(Token),
    /// A deposit in the Nervos DAO.
    Deposit,
    /// A deposit whose withdrawal has been requested.
    Withdrawal {
        /// The number of the block that made the deposit.
        deposit_block: u64,
    },
    /// A type script or data whose meaning is not known.
    Unknown,
}

impl Asset {
    /// What `cell` holds.
    pub fn of(cell: &Cell, facts: &Facts) -> Self {
        if cell.is_plain() {
            return Self::Plain;
        }
        let known = dao::asset_of(cell).or_else(|| Token::of(cell, facts).map(Self::Token));
        known.unwrap_or(Self::Unknown)
    }
}

/// Returns the fee of `tx`, having checked that nothing else of `inputs` is lost.
pub(crate) fn check_conservation(
    tx: &TransactionView,
    inputs: &[Cell],
    owners: &[Owner],
    facts: &Facts,
) -> Result<u64> {
    let distinct: HashSet<_> = tx.input_pts_iter().collect();
    ensure!(
        !inputs.is_empty() && distinct.len() == inputs.len(),
        Refused,
        "the transaction has no inputs, or spends a cell twice"
    );
    let given = inputs.iter().map(|cell| cell.out_point.clone());
    let are_its_own = tx.input_pts_iter().eq(given);
    ensure!(are_its_own, Input, "the cells are not those of the inputs");
    let has_data = tx.outputs().len() == tx.outputs_data().len();
    ensure!(has_data, Refused, "outputs and their data differ in number");
    let outputs: Vec<Cell> = Cell::outputs_of(tx).collect();
    for cell in &outputs {
        let minimum = min_capacity(&cell.output, &cell.data);
        ensure!(
            cell.capacity() >= minimum,
            Funds,
            "a cell under that lock must hold at least {}, and {} is less",
            Ckb(minimum),
            Ckb(cell.capacity())
        );
    }
    check_unknown(inputs, &outputs, facts)?;
    token::check(inputs, &outputs, facts)?;
    let earned = dao::check(tx, inputs, &outputs, owners, facts)?;
    fee_of(inputs, earned, &outputs)
}

/// What is left for the miner of `inputs`, whose claims from the DAO have `earned` so much.
pub(crate) fn fee_of(inputs: &[Cell], earned: u64, outputs: &[Cell]) -> Result<u64> {
    let held = total(inputs).saturating_add(earned);
    let fee = held.checked_sub(total(outputs));
    fee.ok_or_else(|| error!(Funds, "the outputs hold more than the inputs"))
}

fn check_unknown(inputs: &[Cell], outputs: &[Cell], facts: &Facts) -> Result<()> {
    let is_unknown = |cell: &&Cell| Asset::of(cell, facts) == Asset::Unknown;
    let content = |cell: &Cell| (cell.output.type_().to_opt(), cell.data.clone());
    let kept = inputs.iter().filter(|cell| !facts.is_given_up(cell));
    let lost = first_without_heir(
        kept.filter(is_unknown).map(|it| (it, content(it))),
        outputs.iter().filter(is_unknown).map(content),
    );
    lost.map_or(Ok(()), |cell| {
        Err(error!(
            Refused,
            "the type script or data of cell {cell} would be destroyed"
        ))
    })
}

/// Gives each input an output of its own with the same content, and names one that gets none.
fn first_without_heir<'a, Content: std::hash::Hash + Eq>(
    mut inputs: impl Iterator<Item = (&'a Cell, Content)>,
    outputs: impl Iterator<Item = Content>,
) -> Option<String> {
    let mut heirs: HashMap<Content, usize> = HashMap::new();
    outputs.for_each(|content| *heirs.entry(content).or_default() += 1);
    let lost = inputs.find(|(_, content)| {
        let free = heirs.get_mut(content).filter(|count| **count > 0);
        free.map(|count| *count -= 1).is_none()
    });
    lost.map(|(cell, _)| out_point_to_text(&cell.out_point))
}
