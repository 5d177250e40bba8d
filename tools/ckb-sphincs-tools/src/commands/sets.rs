//! `sets`.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_wallet::recommended_set;
use serde_json::{Value, json};

use crate::output::ui::Ui;

const LIMITED_USE: &str = "Limited-use sets, from a draft standard. A key may sign 2^24 times, and is \
                           slow to make and to sign with:";

pub fn run(ui: &Ui) -> Result<()> {
    let (standard, mut rows): (String, Vec<Value>) = ParamSet::unlimited().map(describe).unzip();
    let (drafts, draft_rows): (String, Vec<Value>) = ParamSet::limited_use().map(describe).unzip();
    let heading = format!("{:28}{:>10}{:>11}  locks", "set", "public key", "signature");
    let text = format!("{heading}\n{standard}\n{LIMITED_USE}\n{drafts}");
    rows.extend(draft_rows);
    ui.report(&text, &json!({ "sets": rows }))
}

fn describe(set: ParamSet) -> (String, Value) {
    let name = set.to_string();
    let key = set.public_key_len();
    let signature = set.signature_len();
    let locks = &["single", "all-in-one"][..1 + usize::from(set.is_fips205())];
    let is_default = set == ParamSet::DEFAULT;
    let is_recommended = set == recommended_set();
    let mark = match (is_recommended, is_default) {
        (true, _) => " (recommended, and the default in a terminal)",
        (_, true) => " (the default in a script)",
        _ => "",
    };
    let line = format!(
        "{name:28}{key:>10}{signature:>11}  {}{mark}\n",
        locks.join(", ")
    );
    let row = json!({
        "name": name,
        "public_key_bytes": key,
        "signature_bytes": signature,
        "fips205": set.is_fips205(),
        "limited_use": set.is_limited_use(),
        "locks": locks,
        "default": is_default,
        "recommended": is_recommended,
    });
    (line, row)
}
