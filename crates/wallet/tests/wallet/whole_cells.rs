//! What a migration does with NFTs, cells of data and deployed code.

use ckb_sphincs_core::asset::spore;
use ckb_sphincs_core::cell::{smallest, total, with_capacity};
use ckb_sphincs_core::system::{TYPE_ID, data_hash};
use ckb_sphincs_testkit::assets::{self, derived, plain};
use ckb_sphincs_wallet::Reason;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::orders::Summary;
use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType::{Data1, Type};
use ckb_types::packed::OutPointVec;
use ckb_types::prelude::*;
use ckb_types::{H256, h256};

use super::migration::{left, migrate_with};
use super::*;

/// The type scripts and data of the cells that have any.
fn contents(cells: &[Cell]) -> Vec<(Bytes, Bytes)> {
    let whole = cells.iter().filter(|cell| !cell.is_plain());
    let mut contents =
        Vec::from_iter(whole.map(|it| (it.output.type_().as_bytes(), it.data.clone())));
    contents.sort();
    contents
}

impl Lab {
    /// An NFT under a script that exits with `exit_code`.
    fn nft(&self, lock: &Script, exit_code: u8, id: u8, data: Bytes) -> OutPoint {
        let program = program_exiting_with(exit_code);
        let cell = smallest(lock, Some(script_of(&program, &[id; 32])), data);
        self.issue_with(cell, &self.issue(code(program, None)))
    }

    pub fn spore(&self, lock: &Script) -> OutPoint {
        let (cell, code_cell) = assets::spore(lock);
        self.issue_with(cell, &self.issue(code_cell))
    }
}

#[test]
fn whole_cells_arrive_unchanged_around_those_that_refuse() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    lab.issue(plain(&lock, 1000));
    lab.nft(&lock, 0, 1, "one".into());
    lab.nft(&lock, 0, 2, vec![2; 300_000].into());
    lab.nft(&lock, 0, 3, Bytes::new());
    lab.issue((output(&lock, 5000 * CKB), "note".into()));
    let moving = contents(&lab.cells(&lock));
    let refusing = lab.nft(&lock, 7, 4, "soulbound".into());
    let huge = lab.nft(&lock, 0, 5, vec![5; 520_000].into());
    let asked = lab.nft(&lock, 0, 6, "listed for sale".into());
    let before = total(&lab.cells(&lock));

    let (plan, reviews) = migrate_with(&lab, |order| order.leave = vec![asked.clone()]);
    let arrived = lab.cells(&lab.lock);
    assert_eq!(contents(&arrived), moving);
    assert!(
        arrived
            .iter()
            .any(|it| it.data == "note" && it.capacity() == 5000 * CKB)
    );
    assert_eq!(Summary::of(&reviews, &lab.lock).whole.len(), 4);

    let reason_of = |cell: &OutPoint| {
        plan.left
            .iter()
            .find(|it| it.0.out_point == *cell)
            .unwrap()
            .1
    };
    use Reason::*;
    assert_eq!(
        [&refusing, &huge, &asked].map(reason_of),
        [Refused, Refused, Asked]
    );
    assert_eq!(
        plan.aftermath.refusals[&refusing],
        "its type script exits with code 7"
    );
    assert_has(&plan.aftermath.refusals[&huge], "over the node's limit");
    assert_eq!(left(&plan)[3..], [(74 + 3 * 12, KeptBack)]);
    let staying = total(plan.left.iter().map(|it| &it.0));
    assert_eq!(total(&lab.cells(&lock)), staying);
    assert_eq!(total(&arrived) + staying + fees(&reviews), before);
}

#[test]
fn a_cell_with_capacity_to_spare_needs_no_plain_ckb() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    lab.issue((output(&lock, 100 * CKB), "note".into()));
    let (plan, reviews) = migrate_with(&lab, |_| ());
    let [cell] = &lab.cells(&lab.lock)[..] else {
        panic!("one cell arrives");
    };
    assert_eq!((left(&plan), &cell.data[..]), (vec![], &b"note"[..]));
    assert_eq!(cell.capacity(), 100 * CKB - fees(&reviews));
}

#[test]
fn code_and_dep_groups_keep_their_out_points() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    let issue = |script, data: Bytes| {
        let (output, data) = smallest(&lock, script, data);
        lab.issue((with_capacity(&output, 1000 * CKB), data))
    };
    let program = issue(None, program_exiting_with(0));
    issue(
        None,
        OutPointVec::new_builder()
            .push(program.clone())
            .build()
            .as_bytes(),
    );
    issue(Some(script(TYPE_ID, Type, &[1; 32])), "settings".into());
    let table = issue(None, "a table".into());
    let nft = smallest(
        &lock,
        Some(script_of(&program_exiting_with(0), &[])),
        "art".into(),
    );
    lab.issue_with(nft, &program);
    lab.issue(plain(&lock, 500));

    let (plan, _) = migrate_with(&lab, |order| order.code_deps = vec![dep(&table)]);
    assert_eq!(left(&plan), [(1000, Reason::Code); 4]);
    assert_eq!(contents(&lab.cells(&lab.lock)).len(), 1);
}

#[test]
fn a_script_gets_the_other_deps_of_the_transaction_that_made_its_cell() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    // It exits with what `load_cell` returns for the cell dep at index 3: 1 if there is none.
    let mut program = program_exiting_with(0).to_vec();
    let text: [u32; 12] = [
        0xff81_0113, // addi sp, sp, -8
        0x0001_3023, // sd zero, 0(sp)
        0x0001_0513, // mv a0, sp
        0x0001_0593, // mv a1, sp
        0x0000_0613, // li a2, 0
        0x0030_0693, // li a3, 3
        0x0030_0713, // li a4, 3
        0x7ff0_0893, // li a7, 2047
        0x0188_8893, // addi a7, a7, 24
        0x0000_0073, // ecall
        0x05d0_0893, // li a7, 93
        0x0000_0073, // ecall
    ];
    program.splice(120.., text.map(u32::to_le_bytes).concat());
    let len = (program.len() as u64).to_le_bytes();
    program[96..112].copy_from_slice(&[len, len].concat());
    let program = Bytes::from(program);
    let script = script_of(&program, &[]);
    let [code_cell, settings] = [program, "settings".into()].map(|it| lab.issue(code(it, None)));
    let (output, data) = smallest(&lock, Some(script), "art".into());
    lab.chain
        .issue(output, data, &[dep(&code_cell), dep(&settings)]);
    lab.issue(plain(&lock, 500));

    let (plan, _) = migrate_with(&lab, |_| ());
    assert_eq!(left(&plan), []);
    assert!(
        plan.drafts[0]
            .unsigned()
            .cell_deps_iter()
            .any(|it| it == dep(&settings))
    );
}

#[test]
fn a_spore_moves_with_its_action_after_the_inputs_witnesses() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    lab.spore(&lock);
    lab.issue(plain(&lock, 300));
    lab.issue(plain(&derived(0, 1), 300));
    lab.issue(plain(&derived(0, 1), 300));
    let (plan, reviews) = migrate_with(&lab, |_| ());
    assert_eq!((left(&plan), reviews.len()), (vec![], 1));
    let sent = lab.chain.transactions(&[reviews[0].tx_hash.clone().into()]);
    let sent = sent.unwrap().remove(0).unwrap();
    let expected = spore::witness(plan.drafts[0].inputs(), &Vec::from_iter(sent.outputs()));
    assert_eq!((sent.inputs().len(), sent.witnesses().len()), (4, 5));
    assert_eq!(
        sent.witnesses().get(4).unwrap().raw_data(),
        expected.unwrap()
    );
}

/// The length and hash are those of what `@ckb-ccc/spore` 1.5.17 writes for these two transfers.
#[test]
fn the_actions_of_a_spore_and_a_cluster_are_those_of_ccc() {
    let from = script(H256([1; 32]), Type, &[2; 20]);
    let to = script(H256([3; 32]), Data1, &[4; 32]);
    let of = |code_hash: H256, id| Some(script(code_hash, Data1, &[id; 32]));
    let types = [
        of(
            h256!("0x4a4dce1df3dffff7f8b2cd7dff7303df3b6150c9788cb75dcf6747247132b9f5"),
            5,
        ),
        of(
            h256!("0x7366a61534fa7c7e6225ecc0d828ea3b5366adec2b58206f2ee84995fe030075"),
            6,
        ),
        // Version 1 takes no action.
        of(
            h256!("0xbbad126377d45f90a8ee120da988a2d7332c78ba8fd679aab478a19d6c133494"),
            7,
        ),
    ];
    let under = |lock| types.clone().map(|it| smallest(lock, it, Bytes::new()).0);
    let inputs = under(&from).map(|output| Cell {
        out_point: OutPoint::default(),
        output,
        data: Bytes::new(),
    });
    let witness = spore::witness(&inputs, &under(&to)).unwrap();
    let hash = h256!("0xf132a5a3ab1d16376bdf0da266f429a905a4133a0038dae36dab92ab25c5dc9c");
    assert_eq!((witness.len(), data_hash(&witness)), (644, hash));
    assert_eq!(spore::witness(&inputs[2..], &under(&to)), None);
}
