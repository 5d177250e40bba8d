//! The caller's node, as core's search for code reads it.

use std::ops::Range;

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::search::CodeIndex;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::js_sys;

use crate::molecule::{bytes, each, entity, hex_of, transaction};

type Answer = std::result::Result<JsValue, JsValue>;

#[wasm_bindgen]
extern "C" {
    /// The class in `code-index.ts`. Each answer is a list of values in hex.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Index;

    #[wasm_bindgen(method, catch, js_name = liveCell)]
    async fn ask_live_cell(this: &Index, out_point: &str) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = unspent)]
    async fn ask_unspent(this: &Index, out_point: &str) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = transaction)]
    async fn ask_transaction(this: &Index, hash: &str) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = history)]
    async fn ask_history(
        this: &Index,
        lock: &str,
        limit: usize,
    ) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = cells)]
    async fn ask_cells(
        this: &Index,
        lock: &str,
        mode: &str,
        least: usize,
        too_large: usize,
    ) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = cellOfType)]
    async fn ask_cell_of_type(this: &Index, script: &str) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = secpDep)]
    async fn ask_secp_dep(this: &Index) -> std::result::Result<JsValue, JsValue>;
}

fn list(answer: Answer) -> Result<Vec<String>> {
    let failure = |it| error!(Node, "{}", String::from(js_sys::Error::from(it).message()));
    let values = js_sys::Array::from(&answer.map_err(failure)?);
    Ok(values.iter().filter_map(|it| it.as_string()).collect())
}

impl Index {
    async fn cells(
        &self,
        lock: &Script,
        mode: &str,
        sizes: &Range<usize>,
    ) -> Result<Vec<OutPoint>> {
        let answer = self
            .ask_cells(&hex_of(lock), mode, sizes.start, sizes.end)
            .await;
        each(&list(answer)?, entity)
    }
}

impl CodeIndex for Index {
    async fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        let [output, data] = &list(self.ask_live_cell(&hex_of(out_point)).await)?[..] else {
            return Ok(None);
        };
        Ok(Some(Cell {
            out_point: out_point.clone(),
            output: entity(output)?,
            data: bytes(data)?.into(),
        }))
    }

    async fn is_unspent(&self, out_point: &OutPoint) -> Result<bool> {
        Ok(!list(self.ask_unspent(&hex_of(out_point)).await)?.is_empty())
    }

    async fn transaction(&self, hash: &Byte32) -> Result<TransactionView> {
        let name = hex_of(hash);
        let found = list(self.ask_transaction(&name).await)?.pop();
        let found = found.ok_or_else(|| error!(Input, "there is no transaction {name}"))?;
        let tx = transaction(&found)?;
        let is_authentic = tx.hash() == *hash;
        ensure!(
            is_authentic,
            Node,
            "the node gave another transaction for {name}"
        );
        Ok(tx)
    }

    async fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Byte32>> {
        each(&list(self.ask_history(&hex_of(lock), limit).await)?, entity)
    }

    async fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        self.cells(lock, "exact", &sizes).await
    }

    async fn cells_under(&self, code: &Deployment, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        let mut cells = Vec::new();
        for form in code.forms() {
            cells.extend(
                self.cells(&form.lock_with_args(&[]), "prefix", &sizes)
                    .await?,
            );
        }
        Ok(cells)
    }

    async fn cell_of_type(&self, script: &Script) -> Result<Option<OutPoint>> {
        let found = list(self.ask_cell_of_type(&hex_of(script)).await)?;
        Ok(each(&found, entity)?.pop())
    }

    async fn secp_dep(&self) -> Result<CellDep> {
        let found = list(self.ask_secp_dep().await)?;
        Ok(each(&found, entity)?.pop().unwrap_or_default())
    }
}
