//! The errors, and the plain values of `tx` and `wallet`.

use ckb_sphincs_tools::lock::all_in_one::Config;
use ckb_sphincs_tools::sphincs::ParamSet;
use ckb_sphincs_tools::tx::{Cell, Ckb, Fees, Network, Owner};
use ckb_sphincs_tools::wallet::{Deployment, Holdings, LockCode, LockKind, Reason};
use ckb_sphincs_tools::{Error, ErrorKind, lock, sphincs};
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellOutput, OutPoint};
use ckb_types::prelude::*;
use serde_json::json;

use crate::{CKB, is_error, is_value, key};

#[test]
fn errors() {
    use ErrorKind::*;
    let kinds = [
        Input,
        File,
        Passphrase,
        Funds,
        Refused,
        Verification,
        Node,
        Rejected,
        Unsettled,
    ];
    let names = "input file passphrase funds refused verification node rejected unsettled";
    assert_eq!(json!(kinds), json!(names.split(' ').collect::<Vec<_>>()));
    let error = Error::new(Node, "down");
    assert_eq!((error.kind(), error.to_string()), (Node, "down".into()));
    is_error(&error);
    assert_eq!(Error::from(lock::Error::Witness).kind(), Input);
    assert_eq!(Error::from(sphincs::Error::Fault).kind(), Input);
}

#[test]
fn amounts_fees_and_networks() {
    let parsed: ckb_sphincs_tools::Result<Ckb> = "1.5".parse();
    assert_eq!(parsed.unwrap(), Ckb(150_000_000));
    assert_eq!(format!("{:>8}", Ckb(CKB)), "   1 CKB");
    let Fees {
        exact, rate, max, ..
    } = Fees::default();
    assert_eq!((exact, rate, max), (None, None, CKB));
    is_value(&Fees::default());

    let Network(genesis) = Network::MAINNET;
    assert_eq!(Network(genesis).to_string(), "mainnet");
    is_value(&Network::TESTNET);
    let lock = Deployment::existing(&Network::TESTNET)
        .unwrap()
        .lock(&Owner::Secp([1; 20]));
    let address: String = Network::TESTNET.address(&lock).unwrap();
    assert_eq!(Network::TESTNET.parse_address(&address).unwrap(), lock);
    assert_eq!(
        Network::MAINNET.parse_address(&address).unwrap_err().kind(),
        ErrorKind::Refused
    );
}

#[test]
fn cells_and_owners() {
    let output = CellOutput::new_builder().capacity(5u64).build();
    let tx = TransactionView::new_advanced_builder().output(output.clone());
    let tx = tx.output_data(Bytes::new()).build();
    let cell = Cell {
        out_point: OutPoint::new(tx.hash(), 0),
        output,
        data: Bytes::new(),
    };
    assert_eq!((cell.capacity(), cell.is_plain()), (5, true));
    assert_eq!(Cell::of(&tx, 0), Some(cell));

    let public = key("slh-dsa-sha2-128f", 1).public_key().clone();
    let shared = Owner::AllInOne(Config::new(1, 1, vec![public.clone()]).unwrap());
    let forms: Vec<Owner> = Owner::forms_of(&public);
    assert_eq!(forms[..2], [Owner::Single(public.clone()), shared.clone()]);
    assert_eq!((shared.keys(), shared.args().len()), (&[public][..], 32));
    assert_eq!(Owner::Secp([0; 20]).to_string(), "default secp256k1 lock");
    is_value(&shared);
}

#[test]
fn code_and_reasons() {
    let kinds: Vec<LockKind> = LockCode::embedded().map(|code| code.kind).collect();
    assert_eq!(
        kinds,
        [LockKind::Single(ParamSet::DEFAULT), LockKind::AllInOne]
    );
    assert_eq!(kinds[1].to_string(), "all-in-one lock");
    let code = LockCode {
        kind: kinds[1],
        binary: Bytes::from("code"),
    };
    let (cell, hash) = (
        OutPoint::default(),
        H256::from(CellOutput::calc_data_hash(b"code")),
    );
    let deployment = Deployment::new(code.kind, hash, cell.clone());
    assert_eq!(code.deployed_at(cell.clone()), deployment);
    assert_eq!(
        (deployment.kind(), deployment.out_point()),
        (code.kind, &cell)
    );
    assert!(!deployment.is_upgradable());
    assert!(
        Deployment::existing(&Network::MAINNET)
            .unwrap()
            .is_upgradable()
    );
    is_value(&code);

    use Reason::*;
    let reasons = [Dao, TypeScript, Data, Immature, BeingSpent, TooSmall];
    let names = "dao type_script data immature being_spent too_small";
    assert_eq!(json!(reasons), json!(names.split(' ').collect::<Vec<_>>()));
    assert!(Dao.to_string().contains("Nervos DAO"));
    let Holdings {
        spendable, left, ..
    } = Holdings::default();
    assert_eq!(
        (spendable, left),
        (Vec::<Cell>::new(), Vec::<(Cell, Reason)>::new())
    );
}
