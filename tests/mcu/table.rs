//! The table of size against speed.

use std::{fs, path::Path};

use anyhow::{Context, Result};

use crate::measure::{Build, Figures};

const HEAD: &str = "\
| Set | Level | Lent | Flash | RAM | Key | Verify | Sign | `ref`: level | Flash | RAM | Sign | Lead |
|---|---|--:|--:|--:|--:|--:|--:|---|--:|--:|--:|--:|
";

pub struct Row {
    pub build: Build,
    pub ours: Figures,
    pub upstream: Figures,
}

impl Row {
    pub fn lead(&self) -> f64 {
        self.upstream.sign as f64 / self.ours.sign as f64
    }
}

pub fn format(rows: &[Row]) -> String {
    let millions = |count: u64| format!("{:.1}", count as f64 / 1e6);
    let line = |row: &Row| {
        let (ours, upstream) = (row.ours, row.upstream);
        let cells = [
            row.build.set.to_owned(),
            ours.level.to_owned(),
            row.build.top_bytes.to_string(),
            ours.flash.to_string(),
            ours.ram.to_string(),
            millions(ours.key),
            ours.verify.map(millions).unwrap_or_default(),
            millions(ours.sign),
            format!("-{}", upstream.level),
            upstream.flash.to_string(),
            upstream.ram.to_string(),
            millions(upstream.sign),
            format!("{:.2}×", row.lead()),
        ];
        format!("| {} |\n", cells.join(" | "))
    };
    HEAD.to_owned() + &String::from_iter(rows.iter().map(line))
}

/// Replaces the table in `page`, which a blank line follows.
pub fn rewrite(page: &Path, rows: &[Row]) -> Result<()> {
    let table = format(rows);
    print!("{table}");
    let text = fs::read_to_string(page)?;
    let (before, rest) = text
        .split_once(HEAD)
        .context("the page has no such table")?;
    let (_, after) = rest.split_once("\n\n").context("the table has no end")?;
    Ok(fs::write(page, format!("{before}{table}\n{after}"))?)
}
