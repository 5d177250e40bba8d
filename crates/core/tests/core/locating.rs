//! Finding code with no records, as the npm package does.

use std::ops::Range;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::{Cell, plain_output};
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::sdk::{Code, CodeFault, Evidence, Holders, Located, Locator, read_payee};
use ckb_sphincs_core::search::CodeIndex;
use ckb_sphincs_core::system::{data_hash, permanent_lock, script, secp_lock};
use ckb_sphincs_core::text::to_hex;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_testkit::key;
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::core::{ScriptHashType, TransactionBuilder, TransactionView};
use ckb_types::packed::{Byte32, CellDep, CellInput, OutPoint, Script};

const SINGLE: &[u8] = include_bytes!("../../../wallet/locks/sphincsplus_lock");
const ALL_IN_ONE: &[u8] = include_bytes!("../../../wallet/locks/all_in_one_lock");
const DEV: Network = Network(H256([1; 32]));

#[derive(Default)]
struct Chain(Vec<TransactionView>);

impl Chain {
    fn make(&mut self, input: Option<&Cell>, lock: &Script, data: &'static [u8]) -> Cell {
        let tx = TransactionBuilder::default()
            .inputs(input.map(|it| CellInput::new(it.out_point.clone(), 0)))
            .output(plain_output(lock, self.0.len() as u64))
            .output_data(Bytes::from_static(data));
        self.0.push(tx.build());
        Cell::of(self.0.last().unwrap(), 0).unwrap()
    }

    fn live(&self) -> impl Iterator<Item = Cell> {
        let spent = || self.0.iter().flat_map(|tx| tx.input_pts_iter());
        let cells = self.0.iter().flat_map(Cell::outputs_of);
        cells.filter(move |cell| spent().all(|it| it != cell.out_point))
    }

    fn locate(&self, locator: &Locator, network: &Network) -> Result<Vec<Located>> {
        let funded = Vec::from_iter(self.live().map(|it| it.output.lock()));
        finish(locator.locate(self, network, &funded))
    }

    /// The lock to receive under.
    fn first(&self, locator: &Locator, network: &Network) -> Located {
        self.locate(locator, network).unwrap().remove(0)
    }
}

impl CodeIndex for Chain {
    async fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        Ok(self.live().find(|it| it.out_point == *out_point))
    }

    async fn is_unspent(&self, out_point: &OutPoint) -> Result<bool> {
        Ok(self.live_cell(out_point).await?.is_some())
    }

    async fn transaction(&self, hash: &Byte32) -> Result<TransactionView> {
        let found = self.0.iter().find(|it| it.hash() == *hash);
        found.cloned().ok_or_else(|| error!(Input, "unknown"))
    }

    async fn history(&self, lock: &Script, _: usize) -> Result<Vec<Byte32>> {
        let cells = self.0.iter().rev().flat_map(Cell::outputs_of);
        let paid = cells.filter(|it| it.output.lock() == *lock);
        Ok(paid.map(|it| it.out_point.tx_hash()).collect())
    }

    async fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        let fits = |it: &Cell| it.output.lock() == *lock && sizes.contains(&it.data.len());
        Ok(self.live().filter(fits).map(|it| it.out_point).collect())
    }

    async fn cells_under(&self, code: &Deployment, _: Range<usize>) -> Result<Vec<OutPoint>> {
        let fits = |it: &Cell| code.as_named_by(&it.output.lock()).is_some();
        Ok(self.live().filter(fits).map(|it| it.out_point).collect())
    }

    async fn cell_of_type(&self, _: &Script) -> Result<Option<OutPoint>> {
        Ok(None)
    }

    async fn secp_dep(&self) -> Result<CellDep> {
        Ok(CellDep::default())
    }
}

fn finish<T>(search: impl Future<Output = T>) -> T {
    match pin!(search).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!(),
    }
}

fn holders(lock: &str) -> Holders {
    Holders::one(key("slh-dsa-sha2-128s", 1).public_key(), lock).unwrap()
}

fn any(cell: Option<&Cell>) -> Locator {
    let holders = [holders("single"), holders("all-in-one")];
    Locator::released(&holders, cell.map(Cell::as_dep)).unwrap()
}

fn named(binary: &[u8], cell: Option<&Cell>) -> Locator {
    let hash = to_hex(data_hash(binary));
    let mut code = Code::parse(&hash, "data1", CellDep::default()).unwrap();
    code.trusted = binary != ALL_IN_ONE;
    Locator::named(holders("all-in-one"), code, cell.map(Cell::as_dep))
}

fn fault<T: std::fmt::Debug>(result: Result<T>) -> CodeFault {
    result.unwrap_err().cause::<CodeFault>().unwrap().clone()
}

#[test]
fn the_lock_with_the_funds_comes_first_and_else_the_single_key_lock() {
    let standard = include_bytes!("../../../wallet/locks/standard_lock");
    let mut chain = Chain::default();
    chain.make(None, &permanent_lock(), SINGLE);
    let missing = fault(chain.locate(&any(None), &DEV));
    assert!(matches!(missing, CodeFault::CodeMissing { .. }));

    let shared = chain.make(None, &permanent_lock(), ALL_IN_ONE).as_dep();
    let first = chain.first(&any(None), &DEV);
    assert!(first.dep == shared && first.fault.is_none());
    let single = chain.make(None, &permanent_lock(), standard).as_dep();
    let second = chain.first(&any(None), &DEV);
    let deps = |chain: &Chain| {
        let located = chain.locate(&any(None), &DEV).unwrap();
        Vec::from_iter(located.into_iter().map(|it| it.dep))
    };
    assert_eq!(second.dep, single);
    chain.make(None, first.spender.lock(), b"");
    assert_eq!(deps(&chain), std::slice::from_ref(&shared));
    chain.make(None, second.spender.lock(), b"");
    assert_eq!(deps(&chain), [single, shared]);
}

#[test]
fn a_strangers_copy_is_spent_from_and_receives_only_if_it_is_named() {
    let mut chain = Chain::default();
    let stranger = secp_lock([7; 20]);
    let copy = chain.make(None, &stranger, ALL_IN_ONE);
    let chosen = chain.first(&any(Some(&copy)), &DEV);
    assert_eq!(chosen.fault, None);
    let on_mainnet = chain.first(&any(Some(&copy)), &Network::MAINNET).fault;
    assert!(matches!(
        on_mainnet,
        Some(CodeFault::CodeNotQuantumSafe { .. })
    ));

    let coin = chain.make(None, &stranger, b"");
    chain.make(Some(&coin), chosen.spender.lock(), b"");
    let found = chain.first(&any(None), &DEV);
    let tx = TransactionBuilder::default().output(plain_output(found.spender.lock(), 0));
    let tx = tx.output_data(Bytes::new()).build();
    let mut review = found.spender.review(&tx, &Evidence::default()).unwrap();
    found.annotate(&mut review);
    assert!(review.to_string().contains("CAN BE SPENT by"), "{review}");
    assert!(found.is_funded && found.dep == copy.as_dep());
    assert!(matches!(
        found.fault,
        Some(CodeFault::CodeNotPermanent { .. })
    ));
    assert_eq!(chain.first(&named(ALL_IN_ONE, None), &DEV).fault, None);

    chain.make(Some(&copy), chosen.spender.lock(), ALL_IN_ONE);
    assert_eq!(chain.first(&any(None), &Network::MAINNET).fault, None);
}

#[test]
fn a_wrong_cell_is_refused_and_a_spent_one_gives_way_to_a_copy() {
    let mut chain = Chain::default();
    let kept = chain.make(None, &permanent_lock(), ALL_IN_ONE);
    let mut other = chain.make(None, &permanent_lock(), b"other");
    let wrong = fault(chain.locate(&named(ALL_IN_ONE, Some(&other)), &DEV));
    assert!(matches!(wrong, CodeFault::WrongCodeCell { .. }));
    assert_eq!(
        chain.first(&named(b"other", Some(&other)), &DEV).dep,
        other.as_dep()
    );
    other.out_point = OutPoint::default();
    let absent = fault(chain.locate(&any(Some(&other)), &DEV));
    assert!(matches!(absent, CodeFault::NoSuchCodeCell { .. }));

    let copy = chain.make(None, &secp_lock([7; 20]), ALL_IN_ONE);
    let located = chain.first(&any(None), &DEV);
    let coin = chain.make(None, located.spender.lock(), b"");
    let tx = TransactionBuilder::default().input(CellInput::new(coin.out_point.clone(), 0));
    let tx = tx.cell_dep(copy.as_dep()).build();
    let deps = |chain: &Chain| {
        let spender = finish(located.spender_for(chain, &tx)).unwrap();
        let prepared = spender.prepare(&tx, std::slice::from_ref(&coin)).unwrap();
        prepared.cell_deps().len()
    };
    assert_eq!(deps(&chain), 1);
    chain.make(Some(&copy), &secp_lock([7; 20]), b"");
    assert_eq!(deps(&chain), 2);
    assert_eq!(chain.first(&any(Some(&copy)), &DEV).dep, kept.as_dep());
}

#[test]
fn a_payee_needs_a_known_lock_whose_code_is_there() {
    let mut chain = Chain::default();
    let read =
        |chain: &Chain, lock: &Script| finish(read_payee(chain, &DEV, &DEV.address(lock).unwrap()));
    let under = |code, hash_type| script(&data_hash(code), hash_type, &[1; 32]);
    let ours = under(SINGLE, ScriptHashType::Data1);
    assert!(matches!(
        fault(read(&chain, &ours)),
        CodeFault::CodeMissing { .. }
    ));
    chain.make(None, &permanent_lock(), SINGLE);
    assert_eq!(read(&chain, &ours).unwrap(), ours);
    assert!(read(&chain, &secp_lock([7; 20])).is_ok());
    assert!(read(&chain, &under(SINGLE, ScriptHashType::Data)).is_err());
    let unknown = under(b"other", ScriptHashType::Data1);
    assert_eq!(fault(read(&chain, &unknown)), CodeFault::UnknownLock);
}
