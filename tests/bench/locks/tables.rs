//! The figures as Markdown, for the terminal and for docs/reference/benchmarks/locks.md.

use std::fs;

use ckb_sphincs_tests::artifacts::project_dir;

use crate::measure::{LimitedUse, Report, SetFigures, Variant};
use crate::sweeps::{ADDRESSES, Sweep};
use crate::{Result, chart};

/// The first column is aligned left and the others right.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|i| rows.iter().map(|row| row[i].len()).fold(3, usize::max));
    let mut rule = widths.map(|width| "-".repeat(width - 1) + ":");
    rule[0] = "-".repeat(widths[0]);
    rows.insert(1, rule);

    let mut text = String::new();
    for row in rows {
        text += &format!("| {:<1$} |", row[0], widths[0]);
        for (cell, width) in row.iter().zip(widths).skip(1) {
            text += &format!(" {cell:>width$} |");
        }
        text += "\n";
    }
    text
}

fn millions(cycles: u64) -> String {
    format!("{:.2}", cycles as f64 / 1e6)
}

fn sets<'a>(rows: impl Iterator<Item = &'a SetFigures>) -> String {
    let header = [
        "Set",
        "Tx",
        "Tx ref",
        "Ratio",
        "Verify",
        "Verify ref",
        "Verify/ops",
        "ms",
        "ms ref",
        "Bytes",
        "Bytes ref",
    ];
    let row = |row: &SetFigures| {
        let (tuned, reference) = (&row.tuned, &row.reference);
        [
            row.set.clone(),
            millions(tuned.cost.transaction_cycles),
            millions(reference.cost.transaction_cycles),
            format!("{:.2}", row.transaction_ratio),
            millions(tuned.cost.verification_cycles),
            millions(reference.cost.verification_cycles),
            format!("{:.2}", row.ratio_to_operation_count),
            format!("{:.1}", tuned.vm_ms),
            format!("{:.1}", reference.vm_ms),
            tuned.bytes.to_string(),
            reference.bytes.to_string(),
        ]
    };
    table(header, rows.map(row))
}

fn limited_use_spread(rows: &[LimitedUse]) -> String {
    let header = [
        "Set",
        "Min",
        "Mean",
        "Max",
        "SD",
        "Fixed",
        "Per step",
        "Worst case",
        "Bound",
        "Share above",
    ];
    let row = |row: &LimitedUse| {
        [
            row.spread.set.clone(),
            row.spread.min.to_string(),
            row.spread.mean.to_string(),
            row.spread.max.to_string(),
            row.spread.standard_deviation.to_string(),
            row.line.fixed.to_string(),
            row.line.per_step.to_string(),
            row.worst_case.to_string(),
            row.bound.to_string(),
            format!("{:.0e}", row.share_above_bound),
        ]
    };
    table(header, rows.iter().map(row))
}

pub fn of_report(report: &Report) -> [(&'static str, String); 7] {
    let spread = report.spread.iter().map(|row| {
        let figures = [row.min, row.mean, row.max, row.standard_deviation];
        let [min, mean, max, deviation] = figures.map(millions);
        [row.set.clone(), min, mean, max, deviation]
    });
    let scaling = report.scaling.iter().map(|row| {
        [
            row.inputs.to_string(),
            row.extra_witness_bytes.to_string(),
            millions(row.cost.transaction_cycles),
            row.cost.overhead().to_string(),
        ]
    });
    let multisig = report.all_in_one.iter().map(|row| {
        let ratio = row.ref_cycles as f64 / row.tuned_cycles as f64;
        let [tuned, reference] = [row.tuned_cycles, row.ref_cycles].map(millions);
        [row.case.clone(), tuned, reference, format!("{ratio:.2}")]
    });
    let scaling_header = ["Inputs", "Extra witness", "Tx", "Cycles beside verify"];
    let all_in_one = table(["Case", "Tx", "Tx ref", "Ratio"], multisig)
        + &format!("\nThe tuned binary is {} bytes.\n", report.all_in_one_bytes);
    [
        ("sets", sets(report.sets.iter())),
        (
            "limited-use",
            sets(report.limited_use.iter().map(|row| &row.figures)),
        ),
        (
            "limited-use-spread",
            limited_use_spread(&report.limited_use),
        ),
        ("spread", table(["Set", "Min", "Mean", "Max", "SD"], spread)),
        ("scaling", table(scaling_header, scaling)),
        ("all-in-one", all_in_one),
        ("sweeps", of_sweeps(&report.sweeps)),
    ]
}

pub fn of_sweeps(rows: &[Sweep]) -> String {
    let header = [
        "Lock and owner",
        "Bytes each",
        "Cycles each",
        "Tx bytes",
        "Tx",
    ];
    let row = |row: &Sweep| {
        [
            row.case.clone(),
            format!("{:.1}", row.bytes as f64 / f64::from(ADDRESSES)),
            (row.cycles / u64::from(ADDRESSES)).to_string(),
            row.bytes.to_string(),
            millions(row.cycles),
        ]
    };
    table(header, rows.iter().map(row))
}

pub fn of_variants(rows: &[Variant]) -> String {
    let row = |row: &Variant| {
        let mut folders = row.build.rsplit('/');
        let backend = folders.next().unwrap_or_default();
        let name = folders.next().unwrap_or("default");
        [
            format!("{}, {backend}, {name}", row.set),
            millions(row.transaction_cycles),
            row.bytes.to_string(),
        ]
    };
    table(["Build", "Tx", "Bytes"], rows.iter().map(row))
}

/// Each table replaces what stands between `<!-- name -->` and the next `<!-- end -->`.
pub fn rewrite_docs(report: &Report, variants: &[Variant]) -> Result<()> {
    let docs = project_dir().join("docs/reference/benchmarks");
    let path = docs.join("locks.md");
    let mut page = fs::read_to_string(&path)?;
    let variants = ("variants", of_variants(variants));
    for (name, table) in of_report(report).into_iter().chain([variants]) {
        let marker = format!("<!-- {name} -->\n");
        let missing = || format!("{} lacks the markers for {name}", path.display());
        let start = page.find(&marker).ok_or_else(missing)? + marker.len();
        let length = page[start..].find("<!-- end -->").ok_or_else(missing)?;
        page.replace_range(start..start + length, &table);
    }
    fs::write(path, page)?;
    let limited_use = report.limited_use.iter().map(|row| &row.figures);
    let rows: Vec<_> = report.sets.iter().chain(limited_use).collect();
    Ok(fs::write(docs.join("cycles.svg"), chart::svg(&rows))?)
}
