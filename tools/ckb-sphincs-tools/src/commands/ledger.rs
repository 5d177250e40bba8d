//! The history of a list of accounts, and the rows of a history that has memos.

use std::collections::HashMap;
use std::path::Path;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::text::printable;
use ckb_sphincs_wallet::{Event, MemoLine, depth_of};
use ckb_types::H256;
use ckb_types::packed::Script;
use serde_json::{Value, json};

use super::history::{History, ckb, kind, row, token_row, units};
use super::lists;
use crate::context::Context;

const LIST_HEADER: &str = "time,block,tx_hash,kind,asset,amount,account,address,depth\n";

/// Says which account each amount came to or left, as a deposit is credited to one customer.
pub fn of_list(context: &Context, path: &Path, args: &History) -> Result<()> {
    let (list, wallet) = (lists::read(path)?, context.wallet()?);
    let (network, tip) = (wallet.network(), wallet.funds().tip()?);
    let used = wallet
        .funds()
        .list_used_locks(&list, &args.of.holder.choice.choice())?;
    let locks: Vec<Script> = used.iter().map(|it| it.1.clone()).collect();
    let accounts: HashMap<Script, u32> = used.into_iter().map(|it| (it.1, it.0)).collect();
    let (mut text, mut csv, mut rows) = (String::new(), String::from(LIST_HEADER), Vec::new());
    for mut event in wallet.history(&locks)? {
        let (time, kind, depth) = (
            date_to_text(event.time),
            kind(&event),
            depth_of(event.block, tip),
        );
        let (hash, block) = (event.tx_hash.clone(), event.block);
        text += &format!("{time}  {kind:11} {hash:#x} in block {block}, at depth {depth}\n");
        event.addresses.sort_by_key(|it| accounts[&it.lock]);
        let mut parts = Vec::new();
        for part in &event.addresses {
            let (account, address) = (accounts[&part.lock], network.address(&part.lock)?);
            let tokens = part
                .tokens
                .iter()
                .map(|it| (format!("{:#x}", it.type_hash), units(it)));
            let held = (part.held != 0).then(|| ("CKB-held".into(), ckb(part.held)));
            let plain = [("CKB".into(), ckb(part.change))];
            for (asset, amount) in plain.into_iter().chain(held).chain(tokens) {
                text += &format!("  account {account}: {amount} {asset}\n");
                csv += &format!(
                    "{time},{block},{hash:#x},{kind},{asset},{amount},{account},{address},{depth}\n"
                );
            }
            parts.push(json!({
                "account": account,
                "address": address,
                "change": part.change.to_string(),
                "held": part.held.to_string(),
                "tokens": part.tokens.iter().map(token_row).collect::<Value>(),
            }));
        }
        let payees = event.payees.iter().map(|lock| network.address(lock));
        let mut row = row(&event, &payees.collect::<Result<Vec<_>>>()?, network)?;
        (row["depth"], row["accounts"]) = (depth.into(), parts.into());
        rows.push(row);
    }
    if rows.is_empty() {
        text = format!("There is no transaction on {network}.");
    }
    let report = json!({ "genesis_hash": network.0, "history": rows });
    context
        .ui
        .report(if args.csv { &csv } else { &text }, &report)
}

pub fn memo_lines(event: &Event, network: &Network) -> Result<String> {
    let line = |memo: &MemoLine| {
        let address = network.address(&memo.cell.output.lock())?;
        Ok(format!(
            "  memo \"{}\" to {address}\n",
            printable(&memo.text)
        ))
    };
    event.memos.iter().map(line).collect()
}

pub fn memo_rows(event: &Event, network: &Network) -> Result<Value> {
    let row = |memo: &MemoLine| {
        Ok(json!({
            "index": u32::from(memo.cell.out_point.index()),
            "to": network.address(&memo.cell.output.lock())?,
            "memo": memo.text,
        }))
    };
    event.memos.iter().map(row).collect()
}

/// Gives each output with a memo a row of its own, and takes its amount out of `rest`, so that
/// all rows still add up to the balance.
pub fn split_off_memos(rest: &mut Event, network: &Network) -> Result<String> {
    let time = date_to_text(rest.time);
    let start = format!("{time},{},{:#x},{}", rest.block, rest.tx_hash, kind(rest));
    let (mut text, memos) = (String::new(), std::mem::take(&mut rest.memos));
    for memo in &memos {
        let gone = u128::from(!memo.is_own);
        let (asset, amount) = match &memo.token {
            None => {
                let paid = i128::from(memo.cell.capacity()) * gone as i128;
                rest.change += paid;
                ("CKB".into(), ckb(-paid))
            }
            Some(token) => {
                let (hash, paid): (H256, _) = (token.type_hash(), token.amount * gone);
                let same = rest.tokens.iter_mut().filter(|it| it.type_hash == hash);
                same.for_each(|it| it.amount = it.amount.saturating_sub(paid));
                let sign = if paid > 0 { "-" } else { "" };
                (format!("{hash:#x}"), format!("{sign}{paid}"))
            }
        };
        let to = network.address(&memo.cell.output.lock())?;
        text += &format!("{start},{asset},{amount},,{to},{}\n", as_text(&memo.text));
    }
    rest.payees = std::mem::take(&mut rest.payees_without_memo);
    rest.tokens.retain(|it| it.amount > 0);
    Ok(text)
}

/// A cell that a spreadsheet shows as text, and never runs as a formula.
fn as_text(memo: &str) -> String {
    let memo = memo.replace(char::is_control, " ");
    // Where semicolons part the columns, each of them starts a cell, whatever the quotes.
    let guarded = memo.split(';').map(|part| {
        let start = part.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    });
    let memo = Vec::from_iter(guarded).join(";");
    format!("\"{}\"", memo.replace('"', "\"\""))
}
