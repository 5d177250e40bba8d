import json
import os

import pytest

from ckb_sphincs import InputError, Multisig, SecretKey, VerificationError, verify_message
from support import SET, TABLE, account_of, run

TEXT = "Zoë owns this"
KEYS = [SecretKey.from_phrase(TABLE["phrases"][0], SET, account) for account in range(3)]
PUBLIC = [key.public_key for key in KEYS]
ADDRESS = account_of(PUBLIC[0]).address


def test_a_proof_holds_for_its_address_and_its_message_alone():
    proof = KEYS[0].sign_message(TEXT)
    assert verify_message(ADDRESS, TEXT.encode(), proof) == PUBLIC[:1]
    with pytest.raises(VerificationError, match="another message"):
        verify_message(ADDRESS, "no", proof)
    with pytest.raises(VerificationError, match="another address"):
        verify_message(account_of(PUBLIC[1]).address, TEXT, proof)
    with pytest.raises(InputError, match="no proof"):
        verify_message(ADDRESS, TEXT, [])


def test_a_multisig_needs_its_threshold_of_proofs():
    team = Multisig(PUBLIC, 2)
    address = account_of(team).address
    file = {"format": "ckb-sphincs-multisig", "version": 1, "genesis_hash": "0x" + "11" * 32}
    file |= {"address": address, "required": 0, "threshold": 2, "keys": list(map(str, PUBLIC))}
    proofs = [
        KEYS[1].sign_message(TEXT, multisig=team),
        KEYS[2].sign_message(TEXT, multisig=json.dumps(file)),
    ]
    assert verify_message(address, TEXT, proofs) == PUBLIC[1:]
    with pytest.raises(VerificationError, match="1 of the 2"):
        verify_message(address, TEXT, proofs[0])


def test_the_tool_and_the_package_check_each_others_proofs(tmp_path):
    tool, key_file, proof_file = os.environ["SPHINCS_TOOL"], tmp_path / "key", tmp_path / "proof"
    key_file.write_text(KEYS[0].to_key_file(None))
    theirs = run(tool, "sign-message", "--key-file", key_file, "--message", TEXT)
    assert verify_message(ADDRESS, TEXT, theirs) == PUBLIC[:1]
    proof_file.write_text(KEYS[0].sign_message(TEXT))
    flags = ["--address", ADDRESS, "--message", TEXT, "--signature-file", proof_file]
    assert "The proof is valid" in run(tool, "verify-message", *flags)
