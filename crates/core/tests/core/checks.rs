//! What is refused before a transaction that other code built is signed, and its review.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao::{self, Terms};
use ckb_sphincs_core::cell::{Cell, Output, with_capacity};
use ckb_sphincs_core::check::{Checker, Evidence, Intent, Refusal};
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::lock::delegate::{Args, Heir, lock_hash};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::report::{Decimal, TransactionReport};
use ckb_sphincs_core::sdk::{Code, Holders, Spender, parse_network};
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::system::{MAINNET_ANYONE_CAN_PAY, permanent_lock};
use ckb_sphincs_core::text::to_hex;
use ckb_sphincs_core::{ErrorKind, Result, spend};
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::assets::{code, plain, sdk_binary, token};
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType::{Data, Data1, Data2, Type};
use ckb_types::core::{HeaderView, TransactionBuilder, TransactionView};
use ckb_types::packed::{CellDep, CellInput, Script};
use serde_json::json;

use crate::sdk::{single, spender};

fn own_key() -> SecretKey {
    key("slh-dsa-sha2-128f", 1)
}

fn all_in_one() -> Spender {
    let holders = Holders::one(own_key().public_key(), "all-in-one").unwrap();
    spender(holders, LockKind::AllInOne)
}

fn payee() -> Script {
    secp_lock(&[9; 20])
}

fn unknown(args: &[u8]) -> Script {
    script([7; 32], Type, args)
}

fn making(outputs: &[Output]) -> TransactionBuilder {
    TransactionBuilder::default()
        .outputs(outputs.iter().map(|it| it.0.clone()))
        .outputs_data(outputs.iter().map(|it| it.1.clone().into()))
}

/// A transaction from `inputs` to `outputs`, with the proof of its inputs.
fn paying(inputs: &[Output], outputs: &[Output]) -> (TransactionView, Evidence) {
    let parent = making(inputs).build();
    let inputs = parent.output_pts_iter().map(|it| CellInput::new(it, 0));
    let tx = making(outputs).inputs(inputs).build();
    let evidence = Evidence::from_parents(&tx, [parent.data().raw()]).unwrap();
    (tx, evidence)
}

fn verdict(spender: &Spender, paying: &(TransactionView, Evidence), intent: &Intent) -> Result<()> {
    spender.messages(&paying.0, &paying.1, intent).map(drop)
}

#[track_caller]
fn refusal<T>(result: Result<T>) -> Refusal {
    let error = result.err().expect("it should be refused");
    let refusal = error.cause::<Refusal>().expect("a typed cause").clone();
    assert_eq!(json!(refusal)["reason"], refusal.reason());
    refusal
}

#[track_caller]
fn refused(spender: &Spender, paying: &(TransactionView, Evidence)) -> Refusal {
    refusal(verdict(spender, paying, &Intent::default()))
}

#[test]
fn every_way_to_sign_refuses_a_forgotten_change_output() {
    let (key, intent) = (own_key(), Intent::default());
    let spender = single(&key);
    let (tx, evidence) = paying(&[plain(spender.lock(), 9000)], &[plain(&payee(), 100)]);
    let checker = Checker::on_any_chain(Owner::Single(key.public_key().clone()));
    for result in [
        spender.check(&tx, &evidence, &intent),
        spender.messages(&tx, &evidence, &intent).map(drop),
        spender.sign(&tx, &evidence, &key, &intent).map(drop),
        spend::sign(&tx, &[0], &checker, &[&key], &evidence, &intent).map(drop),
    ] {
        let says = "a fee of 8900 CKB is over the cap of 1 CKB";
        assert_fails_as(result.clone(), ErrorKind::Refused, says);
        assert_eq!(
            json!(refusal(result)),
            json!({ "reason": "fee_over_cap", "fee": "890000000000", "cap": "100000000" })
        );
    }
}

#[test]
fn the_cap_is_exact_and_the_caller_can_move_it() {
    let spender = all_in_one();
    for (fee, cap, passes) in [
        (CKB, None, true),
        (CKB + 1, None, false),
        (CKB + 1, Some(CKB + 1), true),
        (1001, Some(1000), false),
    ] {
        let paid = (output(&payee(), 500 * CKB - fee), Bytes::new());
        let mut intent = Intent::default();
        intent.max_fee = cap.unwrap_or(intent.max_fee);
        let tx = paying(&[plain(spender.lock(), 500)], &[paid]);
        assert_eq!(verdict(&spender, &tx, &intent).is_ok(), passes, "{fee}");
    }
    let tx = paying(&[plain(spender.lock(), 500)], &[plain(&payee(), 501)]);
    let result = verdict(&spender, &tx, &Intent::default());
    assert_fails_as(result, ErrorKind::Funds, "more than the inputs");
    let review = spender.review(&tx.0, &tx.1).unwrap();
    assert_has(&review.warnings()[0], "more than the inputs");
}

#[test]
fn an_output_that_nobody_can_spend_is_refused_unless_it_is_meant() {
    let spender = single(&own_key());
    let (code, args) = (spender.lock().code_hash(), spender.lock().args().raw_data());
    let delegate = delegate_code().lock_with_args(&[0; 36]);
    for (lock, says) in [
        (script(code.clone(), Data, &args), "hash type data, not"),
        (script(code.clone(), Type, &args), "hash type type, not"),
        (script(code, Data1, &args[1..]), "31 bytes of args"),
        (script_of(&embedded(SINGLE).binary, &args), "the key needs"),
        (secp_lock(&[1; 19]), "19 bytes of args"),
        (script(MAINNET_ANYONE_CAN_PAY, Type, &[1; 20]), "network"),
        (permanent_lock(), "not that of a lock"),
        (delegate, "args"),
    ] {
        let outputs = [plain(&payee(), 100), plain(&lock, 400)];
        let tx = paying(&[plain(spender.lock(), 500)], &outputs);
        let Refusal::UnspendableOutput { output: 1, why } = refused(&spender, &tx) else {
            panic!("{says}");
        };
        assert_has(&why, says);
        let mut intent = Intent::default();
        intent.unspendable = vec![0];
        assert!(verdict(&spender, &tx, &intent).is_err());
        intent.unspendable = vec![1];
        verdict(&spender, &tx, &intent).unwrap();
    }
}

#[test]
fn code_that_the_caller_trusts_is_held_to_the_same_hash_types() {
    let mut code = Code::parse(&to_hex([5; 32]), "data1", CellDep::default()).unwrap();
    code.trusted = true;
    let holders = Holders::one(own_key().public_key(), "single").unwrap();
    let spender = Spender::new(holders, code, parse_network("dev").unwrap()).unwrap();
    for (hash_type, passes) in [(Data, false), (Data2, true)] {
        let to = plain(&script([5; 32], hash_type, &[1; 32]), 500);
        let tx = paying(&[plain(spender.lock(), 500)], &[to]);
        assert_eq!(verdict(&spender, &tx, &Intent::default()).is_ok(), passes);
    }
}

#[test]
fn with_no_chain_named_only_what_fails_on_every_chain_is_refused() {
    let owner = Owner::Single(own_key().public_key().clone());
    let check = |checker: &Checker, lock: Script| {
        let (tx, evidence) = paying(&[plain(&unknown(&[]), 500)], &[plain(&lock, 500)]);
        let result = checker.check(&tx, &evidence, &Intent::default());
        (result.is_ok(), checker.depends_on_chain(&tx))
    };
    let on_mainnet = |len| script(MAINNET_ANYONE_CAN_PAY, Type, &vec![1; len]);
    let any = Checker::on_any_chain(owner.clone());
    assert_eq!(check(&any, payee()), (true, false));
    assert_eq!(check(&any, on_mainnet(20)), (true, true));
    assert_eq!(check(&any, on_mainnet(19)), (false, false));
    let testnet = Checker::new(owner, Network::TESTNET);
    assert_eq!(check(&testnet, on_mainnet(20)), (false, false));
}

#[test]
fn a_dapps_own_locks_and_types_pass() {
    let spender = single(&own_key());
    let state = |data: &'static [u8]| {
        (
            typed(&unknown(&[1]), 300 * CKB, &unknown(&[2])),
            data.into(),
        )
    };
    let inputs = [state(&[9; 16]), plain(spender.lock(), 500), state(b"ends")];
    let outputs = [state(&[1; 16]), plain(&unknown(&[3]), 800)];
    verdict(&spender, &paying(&inputs, &outputs), &Intent::default()).unwrap();
}

/// A cell of 200 CKB, so that the fee is the same whatever it holds.
fn holding(lock: &Script, script: &Script, amount: u128) -> Output {
    let (output, data) = token(lock, script, amount, &[]);
    (with_capacity(&output, 200 * CKB), data)
}

#[test]
fn a_token_is_burnt_only_up_to_what_the_caller_says() {
    let spender = single(&own_key());
    let [coin, other] = [1, 2].map(|it| script_of(&sdk_binary("simple_udt"), &[it; 32]));
    let inputs = [holding(spender.lock(), &coin, 1000)];
    for (made, burnt) in [
        (holding(&payee(), &coin, 1000), 0),
        (holding(&payee(), &coin, 1001), 0),
        (holding(&payee(), &coin, 995), 5),
        (holding(&payee(), &other, 1000), 1000),
        ((holding(&payee(), &coin, 0).0, vec![255; 15].into()), 1000),
        (plain(&payee(), 200), 1000),
    ] {
        let tx = paying(&inputs, &[made]);
        let type_hash = ckb_types::H256::from(coin.calc_script_hash());
        let mut intent = Intent::default();
        if burnt > 0 {
            let expected = Refusal::TokenBurnt {
                type_hash: type_hash.clone(),
                amount: Decimal(burnt),
            };
            assert_eq!(refused(&spender, &tx), expected);
            intent.burn.insert(type_hash.clone(), burnt - 1);
            assert_eq!(refusal(verdict(&spender, &tx, &intent)), expected);
            intent.burn.insert(type_hash, burnt);
        }
        verdict(&spender, &tx, &intent).unwrap();
    }
}

#[test]
fn a_token_under_an_unlisted_type_hash_is_known_by_its_code() {
    let spender = all_in_one();
    let deployment = making(&[code(sdk_binary("simple_udt"), Some(&unknown(&[])))]).build();
    let code = Cell::of(&deployment, 0).unwrap();
    let coin = script(unknown(&[]).calc_script_hash(), Type, &[1; 32]);
    let (tx, mut evidence) = paying(
        &[holding(spender.lock(), &coin, 5)],
        &[plain(&payee(), 200)],
    );
    let tx = tx.as_advanced_builder().cell_dep(code.as_dep()).build();
    let wanted = spender.wanted(&tx, evidence.cells());
    assert_eq!(wanted.code, std::slice::from_ref(&code.out_point));
    evidence.add_code(&code);
    assert_eq!(refused(&spender, &(tx, evidence)).reason(), "token_burnt");
}

#[test]
fn the_single_key_lock_takes_no_inputs_on_trust() {
    let spender = single(&own_key());
    let inputs = [plain(spender.lock(), 100), plain(&payee(), 9000)];
    let (tx, proved) = paying(&inputs, &[plain(&payee(), 200)]);
    let parent = making(&inputs).build();
    assert_eq!(spender.wanted(&tx, proved.cells()).parents, [parent.hash()]);
    let mut understated = proved.cells().to_vec();
    understated[1].output = output(&payee(), 100 * CKB);

    // A parent that fits the lie has another hash.
    let mut evidence = Evidence::new(understated);
    let forged = making(&[inputs[0].clone(), plain(&payee(), 100)]).build();
    evidence.add_parent(forged.data().raw());
    let result = spender.messages(&tx, &evidence, &Intent::default());
    assert_eq!(refusal(result), Refusal::UnprovenInput { input: 0 });
    evidence.add_parent(parent.data().raw());
    let result = spender.messages(&tx, &evidence, &Intent::default());
    assert_fails_as(result.clone(), ErrorKind::Verification, "input 1");
    assert_eq!(refusal(result), Refusal::FalseInput { input: 1 });
    assert_eq!(
        refusal(spender.review(&tx, &evidence)).reason(),
        "false_input"
    );

    // The all-in-one lock signs the cells, so a lie only makes a signature that is of no use.
    let spender = all_in_one();
    let (tx, proved) = paying(&[plain(spender.lock(), 200)], &[plain(&payee(), 200)]);
    assert_eq!(spender.wanted(&tx, proved.cells()), Default::default());
    let bare = Evidence::new(proved.cells().to_vec());
    verdict(&spender, &(tx, bare), &Intent::default()).unwrap();
}

/// A million CKB in the DAO, whose withdrawal is requested 100 epochs after the deposit.
struct Claim {
    cell: Cell,
    blocks: [HeaderView; 2],
    earned: u64,
}

fn claim(chain: &EmbeddedChain, lock: &Script) -> Claim {
    let deposit = chain.tip().unwrap();
    chain.skip_epochs(100);
    let data = Bytes::copy_from_slice(&deposit.number().to_le_bytes());
    let out_point = chain.issue(dao::deposit(lock, 1_000_000 * CKB).0, data, &[]);
    let cell = chain.live_cell(&out_point).unwrap().unwrap();
    let request = chain.tip().unwrap();
    let earned = Terms::between(&cell, &deposit, &request).unwrap().earned;
    assert!(earned > 100 * CKB);
    Claim {
        cell,
        blocks: [deposit, request],
        earned,
    }
}

/// Takes all that the claims are worth but `fee`, with the headers as evidence.
fn claiming(claims: &[&Claim], fee: u64) -> (TransactionView, Evidence) {
    let worth: u64 = claims.iter().map(|it| it.cell.capacity() + it.earned).sum();
    let mut tx = making(&[(output(&payee(), worth - fee), Bytes::new())]);
    let mut evidence = Evidence::new(claims.iter().map(|it| it.cell.clone()).collect());
    for claim in claims {
        tx = tx.input(CellInput::new(claim.cell.out_point.clone(), 0));
        for block in &claim.blocks {
            tx = tx.header_dep(block.hash());
            evidence.add_header(block.data());
        }
    }
    (tx.build(), evidence)
}

#[test]
fn interest_from_the_dao_hides_no_fee() {
    let (chain, spender) = (EmbeddedChain::new(), all_in_one());
    let claim = claim(&chain, spender.lock());
    let fair = claiming(&[&claim], 50_000);
    verdict(&spender, &fair, &Intent::default()).unwrap();
    let review = spender.review(&fair.0, &fair.1).unwrap();
    assert_eq!((review.fee, review.warnings()), (50_000, vec![]));
    assert_has(&review.to_string(), "claimed from the Nervos DAO");

    // The outputs hold as much as the inputs, and the interest goes to the miner.
    let expected = Refusal::FeeOverCap {
        fee: Decimal(claim.earned),
        cap: Decimal(CKB),
    };
    assert_eq!(
        refused(&spender, &claiming(&[&claim], claim.earned)),
        expected
    );

    let wanted = spender.wanted(&fair.0, fair.1.cells());
    assert_eq!((wanted.headers.len(), wanted.proofs.len()), (2, 0));
    let mut partial = Evidence::new(fair.1.cells().to_vec());
    partial.add_header(claim.blocks[0].data());
    let unknown = Refusal::UnknownEarnings { input: 0 };
    assert_eq!(refused(&spender, &(fair.0, partial)), unknown);
}

#[test]
fn claims_from_several_blocks_need_the_proof_of_each_block() {
    let (chain, spender) = (EmbeddedChain::new(), all_in_one());
    let first = claim(&chain, spender.lock());
    // A node that shows the same request in an earlier block would understate the interest.
    let fork = chain.behind(2);
    let request = chain.transactions(&[first.cell.out_point.tx_hash()]);
    let request = request.unwrap().remove(0).unwrap();
    fork.insert(&request);
    chain.mine(1);
    let second = claim(&chain, spender.lock());

    let mut fair = claiming(&[&first, &second], 50_000);
    let unknown = Refusal::UnknownEarnings { input: 0 };
    assert_eq!(refused(&spender, &fair), unknown);
    let review = spender.review(&fair.0, &fair.1).unwrap();
    assert_has(&review.to_string(), "the most that they can be");
    let mut hidden = claiming(&[&first, &second], first.earned);
    let forged = fork.inclusion(&request.hash()).unwrap();
    hidden.1.add_proof(forged).unwrap();
    assert!(verdict(&spender, &hidden, &Intent::default()).is_err());

    for hash in spender.wanted(&fair.0, fair.1.cells()).proofs {
        fair.1.add_proof(chain.inclusion(&hash).unwrap()).unwrap();
    }
    verdict(&spender, &fair, &Intent::default()).unwrap();
    assert_eq!(spender.review(&fair.0, &fair.1).unwrap().fee, 50_000);
}

fn delegate_code() -> ckb_sphincs_core::deployment::Deployment {
    Registry::new(Network::TESTNET, Vec::new()).delegate_code()
}

fn delegated(owner: &Script, heir: Option<&Script>) -> Script {
    let mut args = Args::deposit(lock_hash(owner), 7);
    args.heir = heir.map(|heir| Heir {
        lock_hash: lock_hash(heir),
        delay: 6,
    });
    delegate_code().lock_with_args(&args.to_bytes())
}

#[test]
fn an_input_that_is_delegated_to_the_key_must_be_named() {
    let key = own_key();
    let spender = single(&key);
    let own = spender.lock();
    let checker = Checker::on_any_chain(Owner::Single(key.public_key().clone()));
    let deposit = delegated(own, None);
    // A signature can be copied to the same args under any other code.
    let twin = unknown(&own.args().raw_data());
    for (locks, expected) in [
        (vec![deposit.clone()], vec![1]),
        (vec![delegated(&payee(), Some(own))], vec![1]),
        (vec![delegated(&deposit, None), deposit], vec![1, 2]),
        (vec![twin.clone(), delegated(&twin, None)], vec![2]),
        (vec![payee(), delegated(&payee(), None)], vec![]),
    ] {
        let inputs = Vec::from_iter([own].into_iter().chain(&locks).map(|it| plain(it, 200)));
        let (tx, evidence) = paying(&inputs, &[plain(&payee(), 200 * inputs.len() as u64)]);
        let mut intent = Intent::default();
        for at in expected {
            let named = refusal(spender.sign(&tx, &evidence, &key, &intent));
            assert!(matches!(named, Refusal::DelegatedInput { input, .. } if input == at));
            let result = spend::sign(&tx, &[0], &checker, &[&key], &evidence, &intent);
            assert_eq!(refusal(result), named);
            intent
                .delegated
                .push(evidence.cells()[at].out_point.clone());
        }
        spender.check(&tx, &evidence, &intent).unwrap();
    }
}

#[test]
fn a_review_tells_the_signers_cells_from_other_peoples() {
    let spender = single(&own_key());
    let own = spender.lock();
    let planted = delegated(own, Some(&payee()));
    let twin = unknown(&own.args().raw_data());
    let proxy = unknown(&[&[0], &lock_hash(own)[..]].concat());
    let locks = [&payee(), own, &planted, &twin, &payee(), &proxy];
    let inputs = locks.map(|lock| plain(lock, 200));
    let outputs = [own, &payee(), &planted, &twin].map(|lock| plain(lock, 200));
    let (tx, evidence) = paying(&inputs, &outputs);
    let review = spender.review(&tx, &evidence).unwrap();
    let prepared = spender.prepare(&tx, evidence.cells()).unwrap();

    let report = json!(TransactionReport::from(&review));
    assert_eq!(report["tx_hash"], format!("{:#x}", prepared.hash()));
    assert_eq!(report["size"], prepared.data().serialized_size_in_block());
    assert_eq!(report["fee"], (400 * CKB).to_string());
    let others = report["other_inputs"].as_array().unwrap().iter();
    let others = Vec::from_iter(others.map(|it| &it["indices"]));
    assert_eq!(json!(others), json!([[0, 4], [5]]));
    let change = Vec::from_iter(review.outputs.iter().map(|it| it.is_change));
    assert_eq!(change, [true, false, false, false]);

    let text = review.to_string();
    for says in [
        "  from    200 CKB in 1 cell\n",
        "  others  400 CKB in 2 cells\n",
        "  total   600 CKB in 3 cells to other addresses\n",
        "  WARNING input 2 is delegated to this key",
        "  WARNING a fee of 400 CKB is over the cap of 1 CKB\n",
        "names this key's address, so signing may spend its cells too",
    ] {
        assert_has(&text, says);
    }
}

#[test]
fn a_transaction_with_no_input_of_ours_is_reviewed_and_never_counts_as_signed() {
    let spender = single(&own_key());
    let (tx, evidence) = paying(&[plain(&payee(), 900)], &[plain(spender.lock(), 100)]);
    let messages = spender.messages(&tx, &evidence, &Intent::default());
    assert!(messages.unwrap().is_empty());
    let missing = spender.missing_signatures(&tx, evidence.cells());
    assert_fails_as(missing, ErrorKind::Input, "no input is this address's");
    let review = spender.review(&tx, &evidence).unwrap();
    assert_eq!((review.sources.len(), review.others.len()), (0, 1));
}
