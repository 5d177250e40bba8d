//! The locks in CKB-VM. `make test` builds what these tests run.

mod all_in_one;
mod binaries;
mod delegate;
mod delegate_owners;
mod differential;
mod every_set;
mod kernels;
mod limited_use;
mod shared_rules;
mod single_key;
mod upstream;
mod vectors;

use ckb_sphincs_tests::exit;
use ckb_sphincs_tests::transaction::FIELD_START;
