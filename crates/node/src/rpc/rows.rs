//! Asking an indexer whether it has the rows of some outputs.

use ckb_jsonrpc_types::{JsonBytes, Uint32};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::is_valid_script;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_wallet::chain::Search;
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script};
use ckb_types::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::RpcChain;
use super::pager::Searches;
use super::pages::{IndexedTransaction, Page, Paging, SearchKey, Side};
use super::samples::Probe;

const MAX_ARGS_LEN: usize = 256;
/// A row's key ends with its block, its transaction's position, its index and its side.
const PLACE_LEN: usize = 8 + 4 + 4 + 1;

/// How to ask for one output.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// The usual indexer's cursor is a row's key, which starts with this byte. Seeking to a key
    /// takes no time, where its `block_range` would read a miner's whole history.
    Seek(u8),
    /// Any other, such as the rich indexer, is given a `block_range`.
    Range,
}

#[derive(Deserialize)]
struct Row {
    tx_hash: H256,
    io_type: Side,
    io_index: Uint32,
}

/// The first rows of the permanent lock show it by their cursor.
pub(super) fn method_in(first_row: &Page<IndexedTransaction>) -> Method {
    let script = script_in_key(&permanent_lock());
    match first_row.last_cursor.as_bytes() {
        [table, rest @ ..]
            if rest.starts_with(&script) && rest.len() == script.len() + PLACE_LEN =>
        {
            Method::Seek(*table)
        }
        _ => Method::Range,
    }
}

impl RpcChain {
    pub(super) fn unlisted(&self, method: Method, mut probes: Vec<Probe>) -> Result<Vec<Probe>> {
        probes.retain(|it| is_valid_script(&it.lock) && it.lock.args().len() <= MAX_ARGS_LEN);
        let listed = match method {
            Method::Seek(table) => self.listed_by_seek(table, &probes)?,
            Method::Range => self.listed_by_range(&probes)?,
        };
        let missed = probes.into_iter().zip(listed).filter(|it| !it.1);
        Ok(missed.map(|it| it.0).collect())
    }

    /// A seek skips the row that it lands on. So one to a probe's key gives another row than one to
    /// just past that key only if the probe's row is there. A lock's last row is asked for itself.
    fn listed_by_seek(&self, table: u8, probes: &[Probe]) -> Result<Vec<bool>> {
        let mut steps = Vec::new();
        for probe in probes {
            let row = probe.row(table);
            let past = [&row[..], &[0]].concat();
            steps.push(Step::new(probe, "asc", Some(row))?);
            steps.push(Step::new(probe, "asc", Some(past))?);
            steps.push(Step::new(probe, "desc", None)?);
        }
        let pages = self.step(&steps)?;
        let is_listed = |(probe, pages): (&Probe, &[Page<Row>])| {
            let moves =
                !pages[0].objects.is_empty() && pages[0].last_cursor != pages[1].last_cursor;
            moves || probe.is_in(&pages[2])
        };
        let listed = Vec::from_iter(probes.iter().zip(pages.chunks(3)).map(is_listed));
        if listed.contains(&false) {
            // The rows of a lock with longer args can lie in between, and hide the difference.
            return self.listed_by_stepping_back(table, probes);
        }
        Ok(listed)
    }

    /// This steps back from a probe's key, and then forward again, which arrives at the probe's row
    /// if there is one.
    fn listed_by_stepping_back(&self, table: u8, probes: &[Probe]) -> Result<Vec<bool>> {
        let back = |it: &Probe| Step::new(it, "desc", Some(it.row(table)));
        let before = self.step(&probes.iter().map(back).collect::<Result<Vec<_>>>()?)?;
        let forward = probes.iter().zip(before).map(|(probe, page)| {
            let cursor = (!page.objects.is_empty()).then(|| page.last_cursor.as_bytes().to_vec());
            Step::new(probe, "asc", cursor)
        });
        let pages = self.step(&forward.collect::<Result<Vec<_>>>()?)?;
        Ok(probes
            .iter()
            .zip(pages)
            .map(|(it, page)| it.is_in(&page))
            .collect())
    }

    /// The row after each cursor.
    fn step(&self, steps: &[Step]) -> Result<Vec<Page<Row>>> {
        let params = |it: &Step| json!([it.key, it.order, Uint32::from(1), it.cursor]);
        self.node.batch("get_transactions", steps, params)
    }

    fn listed_by_range(&self, probes: &[Probe]) -> Result<Vec<bool>> {
        let key = |it: &Probe| Ok(SearchKey::transactions_of(&it.lock)?.in_block(it.block));
        let keys = probes.iter().map(key).collect::<Result<Vec<_>>>()?;
        let mut listed = vec![false; probes.len()];
        let mut oldest = vec![None; probes.len()];
        let searches = Searches {
            keys: &keys,
            order: "desc",
            first: &Paging::new(),
        };
        self.read_pages::<IndexedTransaction>(searches, None, |portion| {
            let at = portion.at;
            if portion.is_first {
                oldest[at] = None;
            }
            for found in &portion.entries {
                oldest[at] = Some(self.mention_before(found, oldest[at].as_ref())?);
                listed[at] |= found.makes(&probes[at].cell);
            }
            Ok(!listed[at])
        })?;
        Ok(listed)
    }
}

impl Probe {
    /// The key of its row in the usual indexer.
    fn row(&self, table: u8) -> Vec<u8> {
        let index = u32::from(self.cell.index());
        let parts = [
            &[table][..],
            &script_in_key(&self.lock),
            &self.block.to_be_bytes(),
            &self.position.to_be_bytes(),
            &index.to_be_bytes(),
            &[Side::Output as u8],
        ];
        parts.concat()
    }

    fn is_in(&self, page: &Page<Row>) -> bool {
        page.objects.iter().any(|row| {
            let cell = OutPoint::new(row.tx_hash.clone().into(), row.io_index.value());
            row.io_type == Side::Output && cell == self.cell
        })
    }
}

/// A request for one row of a probe's lock.
struct Step {
    key: SearchKey,
    order: &'static str,
    cursor: Option<JsonBytes>,
}

impl Step {
    fn new(probe: &Probe, order: &'static str, cursor: Option<Vec<u8>>) -> Result<Self> {
        Ok(Self {
            key: SearchKey::new(&Search::exact(&probe.lock))?,
            order,
            cursor: cursor.map(JsonBytes::from_vec),
        })
    }
}

fn script_in_key(script: &Script) -> Vec<u8> {
    let args = script.args().raw_data();
    [
        script.code_hash().as_slice(),
        script.hash_type().as_slice(),
        &args,
    ]
    .concat()
}
