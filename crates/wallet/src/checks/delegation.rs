//! What must hold before funds go under the delegate lock.

use ckb_sphincs_core::cell::{Cell, plain_output};
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::lock::delegate::{Args, Heir, NotBefore, lock_hash};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::since::Since;
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellInput, OutPoint, Script};

use super::{Destinations, scripts};
use crate::cause::Cause;
use crate::code::{Codes, check_may_receive};

impl Codes<'_> {
    /// The delegate lock to give out addresses under, once its code has been found on the chain
    /// and has passed a rehearsal. On mainnet, its cell must be out of a quantum attacker's reach.
    pub fn delegate_target(&self) -> Result<Deployment> {
        let code = self.registry.delegate_code();
        let cell = self.code_for(&code, &[])?;
        self.check_may_receive(&code, &[])?;
        let code = code.at(cell.out_point.clone());
        probe_delegate(*self, &code, cell)?;
        Ok(code)
    }

    /// Refuses to name `lock` as an owner, an heir or a time-locked payee, unless it is a SPHINCS+
    /// address that this wallet would receive under.
    ///
    /// Whoever can put a cell of that lock among the inputs takes the funds. Under anyone-can-pay,
    /// or under another delegating lock, that may be a stranger.
    pub fn check_principal(&self, lock: &Script) -> Result<()> {
        let code = quantum_safe_code(self.registry, lock)?;
        Destinations::new(*self, false).verdict(lock)?;
        self.check_may_receive(&code, std::slice::from_ref(lock))
    }
}

/// [`Codes::check_principal`] by the records alone. Nothing shows that the lock's code is live.
pub fn check_principal_offline(registry: &Registry, lock: &Script) -> Result<()> {
    quantum_safe_code(registry, lock)?;
    check_may_receive(&Place::of(lock.clone(), registry)?, registry)
}

fn quantum_safe_code(registry: &Registry, lock: &Script) -> Result<Deployment> {
    let code = registry.code_of(lock);
    code.filter(|_| registry.is_quantum_safe(lock))
        .ok_or_else(|| Cause::NotAPrincipal(registry.describe(lock)).into())
}

/// Tests that `code` opens each of the delegate lock's paths, and for nobody else.
pub(super) fn probe_delegate(codes: Codes, deployment: &Deployment, code: Cell) -> Result<()> {
    // Only the delegate lock runs, so these need no keys.
    let [owner, heir, stranger] = [1, 2, 3].map(|byte| secp_lock([byte; 20]));
    let waiting = |delay| Heir {
        lock_hash: lock_hash(&heir),
        delay,
    };
    let date = |seconds| NotBefore::new(seconds).expect("it is small");
    let deposit = Args::deposit(lock_hash(&owner), 0);
    let vault = Args {
        heir: Some(waiting(6)),
        ..deposit
    };
    let dated = Args {
        not_before: Some(date(1000)),
        ..deposit
    };
    let (now, due, early) = (Since(0), waiting(6).since(), waiting(5).since());
    let spends = [
        ("the owner", deposit, &owner, now, true),
        ("a stranger", deposit, &stranger, now, false),
        ("a vault's owner", vault, &owner, now, true),
        ("an heir who is due", vault, &heir, due, true),
        ("an early heir", vault, &heir, early, false),
        ("a stranger who waits", vault, &stranger, due, false),
        ("a due payee", dated, &owner, date(1000).since(), true),
        ("an early payee", dated, &owner, date(999).since(), false),
    ];
    for (who, args, spender, since, should_open) in spends {
        let lock = deployment.lock_with_args(&args.to_bytes());
        ensure!(
            opens(codes, &code, &lock, spender, since) == should_open,
            Refused,
            "the rehearsal failed: the code is not a working delegate lock: it {} {who}",
            if should_open { "refuses" } else { "accepts" }
        );
    }
    Ok(())
}

fn opens(codes: Codes, code: &Cell, lock: &Script, spender: &Script, since: Since) -> bool {
    let cell = |index, lock| Cell {
        // No transaction hashes to this.
        out_point: OutPoint::new([0xff; 32].into(), index),
        output: plain_output(lock, 0),
        data: Bytes::new(),
    };
    let inputs = [cell(0, spender), cell(1, lock)];
    let tx = TransactionView::new_advanced_builder()
        .cell_dep(code.as_dep())
        .input(CellInput::new(inputs[0].out_point.clone(), 0))
        .input(CellInput::new(inputs[1].out_point.clone(), since.0))
        .build();
    let role = ckb_script::ScriptGroupType::Lock;
    let deps = std::slice::from_ref(code);
    scripts::accepts(role, lock, &tx, &inputs, deps, codes.view.info.max_cycles)
}
