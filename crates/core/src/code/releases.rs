//! The list of released locks, from which every front end knows their code hashes.

use std::sync::{Arc, LazyLock};

use ckb_types::H256;

use crate::deployment::LockKind;
use crate::text::parse_hex_array;
use crate::{Result, error};

static BUILT_IN: LazyLock<Releases> = LazyLock::new(|| {
    Releases::parse(include_str!("../../released-locks.txt")).expect("the list is tested")
});

/// Where a released lock stands today.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// The build under which new addresses are made.
    Current,
    /// The slower build on upstream's code alone.
    Reference,
    /// An earlier release. Cells under it are as spendable as ever.
    Superseded,
}

/// One released binary.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Release {
    /// The hash of its bytes.
    pub code_hash: H256,
    /// Which lock it is.
    pub kind: LockKind,
    /// Whether it is the one to use.
    pub standing: Standing,
}

impl Release {
    /// Its size in bytes, unless it is newer than this crate.
    pub fn size(&self) -> Option<usize> {
        let hash = format!("{:#x}", self.code_hash);
        let mut lines = include_str!("../../released-sizes.txt").lines();
        lines.find_map(|line| line.strip_prefix(&hash)?.trim().parse().ok())
    }
}

/// A list of released locks. The default is this project's.
#[derive(Clone, Debug)]
pub struct Releases(Arc<[Release]>);

impl Default for Releases {
    fn default() -> Self {
        BUILT_IN.clone()
    }
}

impl Releases {
    /// Reads lines of `<code hash> <back end>/<set or lock> <standing>`, and `#` comments.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.lines().map(str::trim).zip(1..);
        let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let releases = lines.map(|(line, number)| {
            parse_line(line).ok_or_else(|| error!(File, "line {number} is not a released lock"))
        });
        releases.collect::<Result<_>>().map(Self)
    }

    /// Every release, in the list's order.
    pub fn iter(&self) -> impl Iterator<Item = &Release> {
        self.0.iter()
    }

    /// The release with these bytes, if they are one.
    pub fn find(&self, code_hash: &H256) -> Option<&Release> {
        self.iter().find(|release| release.code_hash == *code_hash)
    }
}

fn parse_line(line: &str) -> Option<Release> {
    let [hash, build, standing] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(Release {
        code_hash: H256(parse_hex_array(hash).ok()?),
        kind: match build.split_once('/')?.1 {
            "all-in-one" => LockKind::AllInOne,
            "delegate" => LockKind::Delegate,
            set => LockKind::Single(set.parse().ok()?),
        },
        standing: match standing {
            "current" => Standing::Current,
            "reference" => Standing::Reference,
            "superseded" => Standing::Superseded,
            _ => return None,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_release_has_a_size() {
        for release in Releases::default().iter() {
            assert!(release.size().is_some_and(|it| it > 0), "{release:?}");
        }
    }
}
