"""`Account` on the real node, with transactions that the test builds."""

import pyckb
import pytest

from chain import CHAIN, CKB, account_on_chain, cells_of, fund, on_chain, settle, tool
from ckb_sphincs import Account, FeeError, Multisig, SecretKey, VerificationError, transaction_size
from support import SET, account_of, spend_of

pytestmark = on_chain


@pytest.mark.parametrize(
    ("lock", "name"), [("single", "sphincs-shake-128f-simple"), ("all-in-one", SET)]
)
def test_an_account_reviews_and_pays_with_an_exact_fee(lock, name):
    key = SecretKey.generate(name)
    account = account_on_chain(key.public_key, lock)
    fund((account.address, "200"), (account.address, "300"))
    cells = cells_of(account.script)
    change = {"capacity": hex(100 * CKB), "lock": account.script}
    tx = account.prepare(spend_of(cells, [change]), cells)
    with pytest.raises(FeeError):
        account.sign(tx, cells, key)

    fee = transaction_size(tx)
    tx["outputs"][0]["capacity"] = hex(500 * CKB - fee)
    review = account.review(tx)
    assert (review.fee * CKB, review.size, review.warnings) == (fee, fee, ())
    sent = settle(pyckb.rpc.send_transaction(account.sign(tx, cells, key)))
    assert sent["hash"] == review.tx_hash
    assert fee == len(pyckb.core.Transaction.rpc_decode(sent).molecule()) + 4


def test_the_nodes_parents_show_an_understated_cell():
    key = SecretKey.generate("sphincs-shake-128f-simple")
    account = account_on_chain(key.public_key, "single")
    fund((account.address, "9000"))
    cells = cells_of(account.script)
    cells[0]["output"]["capacity"] = hex(100 * CKB)
    with pytest.raises(VerificationError, match="not the one that its transaction made"):
        account.sign(spend_of(cells, [cells[0]["output"]]), cells, key)


def test_the_tools_multisig_is_signed_in_turn_and_side_by_side(tmp_path):
    keys = [SecretKey.generate(name) for name in [SET, "slh-dsa-shake-192f", SET]]
    place = CHAIN["code"]["all-in-one"]["cellDep"]["outPoint"]
    tx_hash, index = place["txHash"], place["index"]
    dep = {"out_point": {"tx_hash": tx_hash, "index": hex(index)}, "dep_type": "code"}
    tool(tmp_path, "deployment", "add", "--lock=all-in-one", "--tx-hash", f"{tx_hash}:{index}")
    listed = [f"--public-key={key.public_key.checksummed}" for key in keys]
    tool(tmp_path, "multisig", "create", "--threshold=2", *listed, "--out", tmp_path / "shared")
    shared = Account.from_multisig_file((tmp_path / "shared").read_text(), cell_dep=dep)
    assert shared.address == account_of(Multisig([it.public_key for it in keys], 2)).address
    fund((shared.address, "500"))

    def in_turn(tx, cells):
        return shared.sign(shared.sign(tx, cells, keys[2]), cells, keys[1])

    def side_by_side(tx, cells):
        return shared.combine([shared.sign(tx, cells, key) for key in keys[:2]], cells)

    for sign in [in_turn, side_by_side]:
        cells = cells_of(shared.script)
        tx = shared.prepare(spend_of(cells, [cells[0]["output"]]), cells)
        output, fee = tx["outputs"][0], transaction_size(tx)
        output["capacity"] = hex(int(output["capacity"], 16) - fee)
        assert transaction_size(settle(pyckb.rpc.send_transaction(sign(tx, cells)))) == fee
