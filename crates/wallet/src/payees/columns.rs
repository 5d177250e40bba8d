//! What each column of a list means. One that could bear on an amount is understood or refused.

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Error, Result, ensure, error};

use super::headings::Heading;
use super::lines::{Line, is_address};
use super::units::Units;

pub(super) struct Columns {
    pub address: usize,
    pub amount: usize,
    /// What the amount's heading says that it is counted in.
    pub unit: Option<String>,
    /// Those that name each row's asset.
    pub assets: Vec<usize>,
    pub memo: Option<usize>,
    pub count: usize,
    pub has_header: bool,
}

/// Where the header is among the lines `above` the first address, if there is one.
pub(super) fn find_header(above: &[Line], units: Units) -> Result<Option<usize>> {
    for (at, line) in above.iter().enumerate().rev() {
        if line.cells.len() == 1 {
            continue;
        }
        let is_amount = |cell: &String| matches!(heading(cell, units), Heading::Amount(_));
        if line.cells.iter().any(is_amount) {
            return Ok(Some(at));
        }
        if !line.has_number() {
            return Err(unknown_header(line));
        }
    }
    Ok(None)
}

/// A column of amounts may be headed by its asset alone.
fn heading(cell: &str, units: Units) -> Heading {
    match Heading::of(cell) {
        Heading::Unknown if units.is_asset(cell) => Heading::Amount(cell.into()),
        heading => heading,
    }
}

fn unknown_header(header: &Line) -> Error {
    error!(
        Input,
        "row {}: the header needs a column \"address\" and a column \"amount\"", header.number
    )
}

impl Columns {
    /// With no header the order is address, amount, asset and memo. The last two are optional.
    pub fn by_position(rows: &[Line], units: Units) -> Self {
        let has_asset = rows.iter().any(|row| units.is_asset(row.cell(2)));
        let memo = if has_asset { 3 } else { 2 };
        Self {
            address: 0,
            amount: 1,
            unit: None,
            assets: (2..memo).collect(),
            memo: Some(memo),
            count: memo + 1,
            has_header: false,
        }
    }

    pub fn by_header(line: &Line, rows: &[Line], units: Units) -> Result<Self> {
        let header = Header {
            headings: line.cells.iter().map(|it| heading(it, units)).collect(),
            line,
            rows,
        };
        let address = header.address(units)?;
        let (amount, unit) = header.amount(units)?;
        let memo = match header.only(|it| *it == Heading::Memo)? {
            None => header.only(|it| *it == Heading::Note)?,
            memo => memo,
        };
        let mut assets = Vec::new();
        for (at, heading) in header.headings.iter().enumerate() {
            let values = header.values(at);
            if at == address || values.is_empty() {
                continue;
            }
            match heading {
                Heading::Asset => assets.push(at),
                Heading::Unknown if values.iter().all(|it| units.is_asset(it)) => assets.push(at),
                Heading::Unknown if !is_bookkeeping(&values) => {
                    return Err(header.refuse(
                        at,
                        &format!(
                            "holds \"{}\", which could change what an amount means: head it \
                             \"asset\" if it names the asset, and otherwise \"label\"",
                            printable(values[0])
                        ),
                    ));
                }
                _ => {}
            }
        }
        Ok(Self {
            address,
            amount,
            unit,
            assets,
            memo,
            count: line.cells.len(),
            has_header: true,
        })
    }
}

struct Header<'a> {
    line: &'a Line,
    headings: Vec<Heading>,
    rows: &'a [Line],
}

impl Header<'_> {
    fn values(&self, at: usize) -> Vec<&str> {
        let cells = self.rows.iter().map(|row| row.cell(at));
        cells.filter(|cell| !cell.is_empty()).collect()
    }

    fn refuse(&self, at: usize, problem: &str) -> Error {
        let name = match self.line.cell(at) {
            "" => format!("column {}, which has no heading,", at + 1),
            cell => format!("the column \"{}\"", printable(cell)),
        };
        error!(Input, "row {}: {name} {problem}", self.line.number)
    }

    fn only(&self, is_wanted: impl Fn(&Heading) -> bool) -> Result<Option<usize>> {
        let mut found = (0..self.headings.len()).filter(|at| is_wanted(&self.headings[*at]));
        match (found.next(), found.next()) {
            (Some(one), Some(other)) => Err(error!(
                Input,
                "row {}: the columns \"{}\" and \"{}\" mean the same, so rename one",
                self.line.number,
                printable(self.line.cell(one)),
                printable(self.line.cell(other))
            )),
            (first, _) => Ok(first),
        }
    }

    /// The column that is headed so, or else the only one with addresses in it.
    fn address(&self, units: Units) -> Result<usize> {
        if let Some(at) = self.only(|it| *it == Heading::Address)? {
            return Ok(at);
        }
        let holds_payees = |at: &usize| {
            self.headings[*at] != Heading::Sender && self.values(*at).into_iter().any(is_address)
        };
        match Vec::from_iter((0..self.headings.len()).filter(holds_payees))[..] {
            [at] if units.mentioned_in(self.line.cell(at)).is_none() => Ok(at),
            _ => (self.only(|it| *it == Heading::Payee)?).ok_or_else(|| unknown_header(self.line)),
        }
    }

    fn amount(&self, units: Units) -> Result<(usize, Option<String>)> {
        let at = self.only(|it| matches!(it, Heading::Amount(_)))?;
        let at = at.ok_or_else(|| unknown_header(self.line))?;
        let unit = match &self.headings[at] {
            Heading::Amount(unit) if !unit.is_empty() => unit,
            _ => return Ok((at, None)),
        };
        if !units.is_asset(unit) {
            let problem = format!(
                "counts in \"{}\", which is neither CKB nor a token of the payer: give the \
                 amounts in the asset that is to be paid",
                printable(unit)
            );
            return Err(self.refuse(at, &problem));
        }
        Ok((at, Some(unit.clone())))
    }
}

/// Whether a column is harmless whatever its heading: row numbers, dates or e-mail addresses.
fn is_bookkeeping(values: &[&str]) -> bool {
    let counts_from = |first: usize| (first..).zip(values).all(|(n, it)| n.to_string() == *it);
    let is_date = |value: &&str| {
        let parts: Vec<&str> = value.split(['-', '/', '.']).collect();
        parts.len() == 3
            && parts.iter().any(|part| part.len() == 4)
            && parts.iter().all(|part| part.parse::<u16>().is_ok())
    };
    let is_email = |value: &&str| value.split_once('@').is_some_and(|it| it.1.contains('.'));
    counts_from(0) || counts_from(1) || values.iter().all(is_date) || values.iter().all(is_email)
}

/// Refuses a title such as `All amounts in USD`, above rows that name no asset.
pub(super) fn check_titles(titles: &[Line], units: Units) -> Result<()> {
    for title in titles {
        let text = title.cells.join(": ");
        let labelled = text.split_once([':', '：']).and_then(|(label, value)| {
            let value = value.trim();
            let is_ckb = value.eq_ignore_ascii_case("CKB");
            (Heading::of(label) == Heading::Asset && !is_ckb).then_some(value)
        });
        let unit = labelled.or_else(|| units.mentioned_in(&text));
        ensure!(
            unit.is_none(),
            Input,
            "row {}: \"{}\" could be the unit of the amounts below: name their asset in the \
             header, as in \"amount (CKB)\"",
            title.number,
            printable(unit.unwrap_or_default())
        );
    }
    Ok(())
}
