//! Rows that pay one address twice in one asset, as a row that was copied does.

use std::collections::{BTreeMap, HashMap};

use ckb_sphincs_core::Result;
use ckb_types::packed::Script;

use super::Payee;
use crate::cause::{Cause, MAX_NAMED_ROWS};

/// The payer's `own` addresses may repeat, as that is how a cell is split.
pub(super) fn refuse(payees: &[Payee], own: &[Script]) -> Result<()> {
    let mut firsts = HashMap::new();
    let mut groups = BTreeMap::<usize, Vec<&Payee>>::new();
    for (at, payee) in payees.iter().enumerate() {
        let first = *firsts.entry((&payee.to.lock, &payee.token)).or_insert(at);
        groups.entry(first).or_default().push(payee);
    }
    groups.retain(|_, group| group.len() > 1 && !own.contains(&group[0].to.lock));
    if groups.is_empty() {
        return Ok(());
    }
    Err(Cause::RepeatedRows(groups.values().map(|it| describe(it)).collect()).into())
}

fn describe(group: &[&Payee]) -> String {
    let mut labels = Vec::from_iter(group.iter().map(|it| it.label.as_str()));
    if labels.len() > MAX_NAMED_ROWS {
        labels.truncate(MAX_NAMED_ROWS);
        labels.push("...");
    }
    let mut amounts: Vec<u128> = group.iter().map(|it| it.amount).collect();
    amounts.sort_unstable();
    amounts.dedup();
    let what = match amounts.len() {
        1 => "the same address and amount",
        len if len == group.len() => "the same address",
        _ => "the same address, and some the same amount",
    };
    format!("{}: {what}", labels.join(", "))
}
