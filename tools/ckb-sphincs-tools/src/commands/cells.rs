//! The cells that `balance --cells` lists.

use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::text::{count, out_point_to_text, printable};
use ckb_sphincs_wallet::report::{CellReport, TokenReport};
use ckb_sphincs_wallet::{Balance, Wallet};
use serde_json::{Value, json};

/// For each balance, its cells as text and as JSON, the largest spendable one first.
pub fn list(wallet: &Wallet, balances: &[&Balance]) -> Result<Vec<(String, Value)>> {
    let all: Vec<&Cell> = balances.iter().flat_map(|it| it.holdings.cells()).collect();
    let out_points = all.iter().map(|cell| &cell.out_point);
    let depths: HashMap<_, _> = out_points.zip(wallet.funds().depths(&all)?).collect();
    let files = wallet.payments().open_files()?;
    let mut file_of = HashMap::new();
    for file in &files {
        file_of.extend(file.inputs.iter().map(|cell| (cell, file)));
    }
    let describe = |cell: &Cell, reason: Value, asset: &Asset| {
        let place = depths[&cell.out_point];
        let file = file_of.get(&cell.out_point);
        let name = out_point_to_text(&cell.out_point);
        let depth = place.map_or(0, |it| it.1);
        let mut text = format!(
            "  cell {name} {}, depth {}",
            Ckb(cell.capacity()),
            count(depth)
        );
        let mut row = json!(CellReport::from(cell));
        if let Asset::Token(token) = asset {
            text += &format!(", {token}");
            row["token"] = json!(TokenReport::from(token));
        } else if let Some(reason) = reason.as_str() {
            text += &format!(", not spendable ({reason})");
        }
        if let Some(file) = file {
            text += &format!(
                ", in open file {} ({:#x})",
                printable(&file.file),
                file.tx_hash
            );
        }
        row["block"] = json!(place.map(|it| it.0));
        row["depth"] = depth.into();
        row["spendable"] = reason.is_null().into();
        row["reason"] = reason;
        row["open_file"] = json!(file.map(|it| json!({ "file": it.file, "tx_hash": it.tx_hash })));
        (text + "\n", row)
    };
    let of_balance = |balance: &Balance| {
        let mut free: Vec<&Cell> = balance.holdings.spendable.iter().collect();
        free.sort_by_key(|cell| std::cmp::Reverse(cell.capacity()));
        let free = free
            .into_iter()
            .map(|it| describe(it, Value::Null, &Asset::Plain));
        let left = balance.holdings.left.iter().zip(&balance.assets);
        let left = left.map(|((cell, reason), asset)| describe(cell, json!(reason), asset));
        let (text, rows): (String, Vec<Value>) = free.chain(left).unzip();
        (text, rows.into())
    };
    Ok(balances.iter().copied().map(of_balance).collect())
}
