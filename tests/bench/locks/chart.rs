//! A bar for each set and back end, against the cycle budget.

use ckb_sphincs_tests::CYCLE_BUDGET;

use crate::measure::SetFigures;

const WIDTH: usize = 860;
const LEFT: usize = 200;
const TOP: usize = 70;
const ROW: usize = 16;
const CYCLES_PER_PIXEL: u64 = 375_000;
const TUNED_COLOUR: &str = "#1565c0";
const REF_COLOUR: &str = "#cfd8dc";
const BUDGET_COLOUR: &str = "#c62828";

fn pixels(cycles: u64) -> usize {
    (cycles / CYCLES_PER_PIXEL) as usize
}

fn text(x: usize, y: usize, anchor: &str, colour: &str, content: &str) -> String {
    format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{content}</text>"#)
}

fn bar(x: usize, y: usize, width: usize, colour: &str) -> String {
    format!(r#"<rect x="{x}" y="{y}" width="{width}" height="12" fill="{colour}"/>"#)
}

pub fn svg(rows: &[&SetFigures]) -> String {
    let bottom = TOP + ROW * rows.len();
    let height = bottom + ROW;
    let title = "Millions of cycles for a transaction with 2 inputs and 2 outputs";
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="11">"#
        ),
        format!(r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#),
        text(LEFT, 20, "start", "black", title),
    ];
    for (x, colour, name) in [
        (LEFT, TUNED_COLOUR, "tuned"),
        (LEFT + 70, REF_COLOUR, "ref"),
    ] {
        parts.push(bar(x, 30, 12, colour));
        parts.push(text(x + 16, 40, "start", "black", name));
    }

    for (row, y) in rows.iter().zip((TOP..).step_by(ROW)) {
        let [tuned, reference] =
            [&row.tuned, &row.reference].map(|lock| lock.cost.transaction_cycles);
        let label = format!("{:.1} / {:.1}", tuned as f64 / 1e6, reference as f64 / 1e6);
        parts.extend([
            text(LEFT - 6, y + 10, "end", "black", &row.set),
            bar(LEFT, y, pixels(reference), REF_COLOUR),
            bar(LEFT, y, pixels(tuned), TUNED_COLOUR),
            text(WIDTH - 8, y + 10, "end", "black", &label),
        ]);
    }

    let budget = LEFT + pixels(CYCLE_BUDGET);
    let label = format!("{}M budget", CYCLE_BUDGET / 1_000_000);
    parts.extend([
        format!(
            r#"<path d="M{budget} {} V{bottom}" stroke="{BUDGET_COLOUR}" stroke-dasharray="4 3"/>"#,
            TOP - 6
        ),
        text(budget, TOP - 10, "middle", BUDGET_COLOUR, &label),
        text(WIDTH - 8, TOP - 10, "end", "black", "tuned / ref"),
        "</svg>\n".into(),
    ]);
    parts.join("\n")
}
