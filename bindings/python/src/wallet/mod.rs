//! The calls behind `Wallet` in `wallet.py`. Each returns a report as JSON text.
//!
//! Like a run of the tool, each call opens a wallet of its own. So threads share nothing but the
//! home folder, and a wallet that lives for months has no stale facts.

mod accounts;
mod holders;
mod paying;
mod ports;
mod reading;
mod restoring;
mod run;
mod sending;
mod settings;

use pyo3::prelude::*;
use pyo3::wrap_pyfunction as wrap;

pub fn add_to(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<accounts::AccountList>()?;
    module.add_class::<holders::Holder>()?;
    module.add_class::<settings::Settings>()?;
    let calls = [
        wrap!(accounts::accounts, module),
        wrap!(accounts::deposits, module),
        wrap!(accounts::sweep, module),
        wrap!(accounts::sweep_derived, module),
        wrap!(paying::cancel, module),
        wrap!(paying::dao_claim, module),
        wrap!(paying::dao_deposit, module),
        wrap!(paying::dao_request, module),
        wrap!(paying::pay, module),
        wrap!(paying::pay_all, module),
        wrap!(reading::address, module),
        wrap!(reading::balance, module),
        wrap!(reading::dao_list, module),
        wrap!(reading::history, module),
        wrap!(reading::status, module),
        wrap!(reading::transaction_status, module),
        wrap!(reading::unfinished, module),
        wrap!(restoring::dismiss, module),
        wrap!(restoring::find_spends, module),
        wrap!(restoring::tie, module),
    ];
    (calls.into_iter()).try_for_each(|call| module.add_function(call?))
}
