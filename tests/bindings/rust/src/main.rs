//! For each set's name on standard input, signs once and says so. The Python benchmark drives
//! and times it, so that the two take turns under the same load.

use std::collections::hash_map::{Entry, HashMap};
use std::error::Error;

use ckb_sphincs_signer::{ParamSet, SecretKey};

fn main() -> Result<(), Box<dyn Error>> {
    let mut keys = HashMap::new();
    for line in std::io::stdin().lines() {
        let set: ParamSet = line?.parse()?;
        let key = match keys.entry(set) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(SecretKey::generate(set)?),
        };
        key.sign(&[0; 32])?;
        println!("signed");
    }
    Ok(())
}
