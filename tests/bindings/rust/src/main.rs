//! For each set's name on standard input, signs once and prints the seconds that it took. The
//! Python benchmark drives it, so that the two take turns under the same load.

use std::collections::hash_map::{Entry, HashMap};
use std::error::Error;
use std::time::Instant;

use ckb_sphincs_signer::{ParamSet, SecretKey};

fn main() -> Result<(), Box<dyn Error>> {
    let mut keys = HashMap::new();
    for line in std::io::stdin().lines() {
        let set: ParamSet = line?.parse()?;
        let key = match keys.entry(set) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(SecretKey::generate(set)?),
        };
        let start = Instant::now();
        key.sign(&[0; 32])?;
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
