//! The names of the sets, as this and other tools spell them.

use std::str::FromStr;

use crate::{Error, HashFamily, ParamSet};

impl FromStr for ParamSet {
    type Err = Error;

    /// Ignores letter case and separators. The scheme or the variant may be left out if only one
    /// set fits the rest: `SPHINCS+-SHAKE-128f-simple`, `slh_dsa_sha2_128f`, `haraka 128s robust`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let is_separator =
            |it: char| it.is_whitespace() || "-_+.\u{2010}\u{2011}\u{2013}".contains(it);
        let name = name.replace(is_separator, "").to_ascii_lowercase();
        let fitting: Vec<Self> = Self::all().filter(|set| fits(*set, &name)).collect();
        match fitting[..] {
            [] => Err(Error::UnknownSet),
            [set] => Ok(set),
            _ => Err(Error::AmbiguousSet(fitting)),
        }
    }
}

fn fits(set: ParamSet, name: &str) -> bool {
    let (schemes, variants): (&[&str], &[&str]) = match (set.is_slh_dsa(), set.is_robust()) {
        (true, _) => (&["slhdsa", "idslhdsa", "slhdsapure", ""], &[""]),
        (false, false) => (&["sphincs", "sphincsplus", ""], &["simple", ""]),
        (false, true) => (&["sphincs", "sphincsplus", ""], &["robust", ""]),
    };
    // Round 3 said `shake256` and `sha256`. Its SHA-2 sets are not those of round 3.1.
    let families: &[&str] = match set.hash_family() {
        HashFamily::Shake => &["shake", "shake256"],
        HashFamily::Sha2 => &["sha2"],
        HashFamily::Haraka => &["haraka"],
    };
    let label = set.shape().label.replace('-', "");
    after(name, schemes)
        .flat_map(|rest| after(rest, families))
        .filter_map(|rest| rest.strip_prefix(&label))
        .any(|rest| variants.contains(&rest))
}

fn after<'a>(text: &'a str, starts: &[&str]) -> impl Iterator<Item = &'a str> {
    starts.iter().filter_map(|start| text.strip_prefix(start))
}
