//! Transactions, cells and addresses, as the commands report them.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::provenance::{Build, Keeping, Provenance};
use ckb_sphincs_core::review::{Item, Made, Place, Review};
use ckb_sphincs_core::since::{date_to_text, epoch_to_text};
use ckb_sphincs_core::system::hash_type_name;
use ckb_sphincs_core::text::{out_point_to_text, to_hex};
use ckb_sphincs_wallet::{Phase, Reason, Stake};
use serde_json::{Value, json};

use super::advice;

pub const PROGRAM: &str = "ckb-sphincs-tools";

/// Shannons in JSON are decimal strings, as many parsers round numbers above 2^53.
pub fn shannons(amount: u64) -> Value {
    amount.to_string().into()
}

pub fn transaction(review: &Review) -> Value {
    let output = |made: &Made| {
        let mut row = item(&made.item);
        row["address"] = made.place.address.as_str().into();
        row["description"] = made.place.description.as_str().into();
        row["code"] = made.place.code.as_ref().map(code).into();
        row["change"] = made.is_change.into();
        if let Some(memo) = &made.memo {
            row["memo"] = memo.as_str().into();
        }
        row
    };
    json!({
        "tx_hash": review.tx_hash,
        "inputs": review.inputs.iter().map(item).collect::<Value>(),
        "outputs": review.outputs.iter().map(output).collect::<Value>(),
        "fee": shannons(review.fee),
        "size": review.size,
        "cycles": review.cycles,
        "warnings": review.warnings(),
    })
}

fn item(item: &Item) -> Value {
    let mut row = cell(&item.cell);
    match &item.asset {
        Asset::Token(held) => row["token"] = token(held),
        Asset::Deposit => row["dao"] = json!({ "phase": Phase::Deposited }),
        Asset::Withdrawal { .. } => row["dao"] = json!({ "phase": Phase::Requested }),
        _ => {}
    }
    if let Some(terms) = item.terms {
        row["dao"]["earned"] = shannons(terms.earned);
        row["dao"]["claimable_epoch"] = epoch_to_text(terms.claimable_from).into();
    }
    row
}

pub fn token(token: &Token) -> Value {
    json!({
        "type_hash": token.type_hash(),
        "standard": token.standard.to_string(),
        "amount": token.amount.to_string(),
    })
}

pub fn stake(stake: &Stake) -> Value {
    json!({
        "out_point": out_point_to_text(&stake.cell.out_point),
        "capacity": shannons(stake.cell.capacity()),
        "phase": stake.phase,
        "earned": shannons(stake.terms.earned),
        "claimable_epoch": epoch_to_text(stake.terms.claimable_from),
        "claimable_about": date_to_text(stake.cycle_ends),
    })
}

pub fn cell(cell: &Cell) -> Value {
    let type_script = cell.output.type_().to_opt();
    json!({
        "out_point": out_point_to_text(&cell.out_point),
        "capacity": shannons(cell.capacity()),
        "type_hash": type_script.map(|it| to_hex(it.calc_script_hash().raw_data())),
        "data_bytes": cell.data.len(),
    })
}

/// Lists cells with the reason why each is not spent.
pub fn left_cells(left: &[(Cell, Reason)], prefix: &str) -> (String, Vec<Value>) {
    let (mut text, mut rows) = (String::new(), Vec::new());
    for (cell, reason) in left {
        let name = out_point_to_text(&cell.out_point);
        text += &format!(
            "{prefix}{name} ({}): {}\n",
            Ckb(cell.capacity()),
            advice::reason(*reason)
        );
        let mut row = self::cell(cell);
        row["reason"] = json!(reason);
        rows.push(row);
    }
    (text, rows)
}

pub fn code(code: &Provenance) -> Value {
    let (build, release) = match code.build {
        Build::Released(standing) => ("released", Some(standing)),
        Build::Nervos => ("nervos", None),
        _ => ("unreleased", None),
    };
    let (cell, owner) = match &code.keeping {
        Keeping::Permanent(_) => ("permanent", None),
        Keeping::Spendable { owner, .. } => ("spendable", Some(owner)),
        Keeping::Missing => ("missing", None),
        _ => ("unchecked", None),
    };
    json!({
        "data_hash": code.deployment.data_hash(),
        "build": build,
        "release": release,
        "cell": cell,
        "out_point": code.cell().map(out_point_to_text),
        "spendable_by": owner,
        "upgradable": code.deployment.is_upgradable(),
    })
}

pub fn place(place: &Place) -> Value {
    json!({
        "address": place.address,
        "description": place.description,
        "code": place.code.as_ref().map(code),
    })
}

pub fn address(network: &Network, place: &Place, owner: &Owner) -> (String, Value) {
    let (address, code) = (&place.address, place.code.as_ref());
    let unknown = || format!("{}, said to be the {owner}", place.description);
    let description = code.map_or_else(unknown, |code| code.name_as(owner));
    let code_hash = to_hex(place.lock.code_hash().raw_data());
    let (hash_type, args) = (hash_type_name(&place.lock), to_hex(owner.args()));
    let mut text = format!(
        "{address}\n  network    {network}\n  lock       {description}\n  code hash  {code_hash} \
         ({hash_type})\n  args       {args}\n"
    );
    text.extend(code.map(|code| format!("  code cell  {code}\n")));
    let report = json!({
        "address": address,
        "genesis_hash": network.0,
        "lock": LockKind::of(owner).map(LockKind::name),
        "description": description,
        "upgradable": hash_type == "type",
        "script": { "code_hash": code_hash, "hash_type": hash_type, "args": args },
        "code": code.map(self::code),
    });
    (text, report)
}
