//! Testing a code cell.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::provenance::Build;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure, error};

use super::probe;
use crate::code::{CodeStatus, Codes};

/// Fails unless a deployment's own cell is live, holds its code, and passes a rehearsal with a
/// throwaway key. Returns that cell.
pub(crate) fn test_deployment(codes: Codes, deployment: &Deployment) -> Result<Cell> {
    let name = out_point_to_text(deployment.out_point());
    let cell = codes
        .view
        .chain
        .live_cell(deployment.out_point())?
        .ok_or_else(|| {
            error!(
                Refused,
                "cell {name} is spent, not committed yet, or on another chain"
            )
        })?;
    ensure!(
        deployment.is_held_by(&cell),
        Refused,
        "cell {name} does not have the expected data hash"
    );
    codes.view.progress("Rehearsing the code");
    probe(codes, deployment, cell.clone())?;
    Ok(cell)
}

/// The same, and fails for a build that is not released, which a rehearsal cannot vouch for.
/// With `permanent`, it also fails for a cell that someone can spend, and on mainnet always for code
/// that a secp256k1 key could take away.
pub(crate) fn verify_deployment(
    codes: Codes,
    deployment: &Deployment,
    permanent: bool,
) -> Result<()> {
    test_deployment(codes, deployment)?;
    ensure!(
        codes.registry.provenance(deployment).build != Build::Unreleased,
        Verification,
        "no released lock has the data hash {:#x}. The code passes a rehearsal, but so would \
         a lock with a back door",
        deployment.data_hash()
    );
    let is_kept = !permanent || codes.code_status(deployment)? == CodeStatus::Permanent;
    ensure!(is_kept, Verification, "the code cell is not permanent");
    codes.check_may_receive(deployment, &[])
}
