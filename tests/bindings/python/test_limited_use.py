import json
import signal
from pathlib import Path

import pytest

from ckb_sphincs import LIMITED_USE_SETS, SETS, InputError, PublicKey, SecretKey, generate_phrase
from support import MESSAGE, SET, account_of

FILE = (Path(__file__).parent.parent / "key-limited-use.json").read_text()
SHA2 = "slh-dsa-sha2-128-24"


class Stop(Exception):
    pass


def stop(*_):
    raise Stop


def test_the_sets_are_listed_apart_and_choosing_one_warns():
    assert LIMITED_USE_SETS == (SHA2, "slh-dsa-shake-128-24") and len(SETS) == 48
    with pytest.warns(UserWarning, match=r"a draft .* 2\^24"):
        assert len(generate_phrase(SHA2).split()) == 36


def test_a_stored_key_signs_with_progress_and_builds_no_tree():
    key, seen = SecretKey.from_key_file(FILE, on_progress=stop), []
    signature = key.sign(MESSAGE, on_progress=lambda *report: seen.append(report))
    assert len(signature) == 3856 and key.public_key.verify(MESSAGE, signature)
    assert seen == sorted(seen) and seen[0][1] < 1 and seen[-1] == ("signature", 1)
    assert key.to_key_file(None) == FILE
    with pytest.raises(InputError, match="only the FIPS 205 sets"):
        account_of(key.public_key)


@pytest.mark.filterwarnings("ignore:.*draft")
def test_an_exception_or_ctrl_c_stops_the_work():
    key = SecretKey.from_key_file(FILE)
    without_tree = json.dumps(json.loads(FILE) | {"tree": None})
    for start in (
        lambda call: SecretKey.generate(SHA2, on_progress=call),
        lambda call: SecretKey.from_phrase(generate_phrase(SHA2), SHA2, on_progress=call),
        lambda call: SecretKey.from_bytes(key.to_bytes(), SHA2, on_progress=call),
        lambda call: SecretKey.from_key_file(without_tree, on_progress=call),
        lambda call: key.sign(MESSAGE, on_progress=call),
    ):
        with pytest.raises(Stop):
            start(stop)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            SecretKey.generate(SHA2)
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_a_key_file_records_the_account_and_a_public_key_has_a_checksum():
    key = SecretKey.from_phrase(generate_phrase(SET), SET, 7)
    again = SecretKey.from_key_file(key.to_key_file(None)).to_key_file(None)
    assert json.loads(again)["derivation"]["account"] == 7
    text = key.public_key.checksummed
    assert text.startswith(f"{SET}:key1") and PublicKey.parse(text) == key.public_key
    with pytest.raises(InputError, match="mistyped"):
        PublicKey.parse(text.replace("128f", "128s"))
