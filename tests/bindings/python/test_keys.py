import importlib.metadata
import json
import os
import pickle
import re
import sys
from pathlib import Path

import pytest
from Crypto.PublicKey import SLHDSA
from Crypto.Signature import slhdsa

from ckb_sphincs import (
    FileError,
    InputError,
    PassphraseError,
    PublicKey,
    SecretKey,
    generate_phrase,
)
from support import MESSAGE, SET, TABLE, run

PHRASE = TABLE["phrases"][0]
FILE = TABLE["key_file"]["text"]
KEY = SecretKey.from_phrase(PHRASE, SET)


def test_signatures_are_randomised_and_another_library_agrees():
    assert KEY.sign(MESSAGE) != KEY.sign(MESSAGE)
    peer = SLHDSA.construct(param_set=SLHDSA.SLH_DSA_SHA2_128f, sk=KEY.to_bytes())
    signature = slhdsa.new(peer, deterministic=True).sign(MESSAGE)
    assert KEY.sign(bytearray(MESSAGE), deterministic=True) == signature
    assert KEY.public_key.verify(MESSAGE, b"") is False


def test_keys_come_back_from_their_bytes_and_public_ones_from_a_pickle():
    key = SecretKey.generate(SET)
    assert key.public_key != KEY.public_key
    copies = {
        SecretKey.from_bytes(key.to_bytes(), key.set).public_key,
        PublicKey.from_bytes(bytes(key.public_key), key.public_key.set),
        PublicKey.parse(str(key.public_key)),
        pickle.loads(pickle.dumps(key.public_key)),
    }
    assert copies == {key.public_key}


def test_the_tool_opens_our_phrases_and_key_files_and_we_open_its_files(tmp_path):
    def tool(*args):
        command = [os.environ["SPHINCS_TOOL"], "--json", "--home", tmp_path, *args]
        return json.loads(run(*command, CKB_SPHINCS_PASSPHRASE="pâté"))

    words, ours, theirs = (tmp_path / name for name in ["phrase", "ours", "theirs"])
    words.write_text(generate_phrase(SET))
    key = SecretKey.from_phrase(words.read_text(), SET, account=3)

    ours.write_text(key.to_key_file("pâté"))
    signature = tool("signature", "--key-file", ours, "--message", MESSAGE.hex())["signature"]
    assert key.public_key.verify(MESSAGE, bytes.fromhex(signature[2:]))

    tool("recover", "--set", SET, "--account", "3", "--phrase-file", words, theirs)
    assert SecretKey.from_key_file(theirs.read_text(), "pâté").to_bytes() == key.to_bytes()


def test_text_as_people_save_it_gives_the_same_key():
    typed = "".join(f"{at}. {word.upper()}\r\n" for at, word in enumerate(PHRASE.split(), 1))
    assert SecretKey.from_phrase(typed, f" {SET.upper()}").public_key == KEY.public_key
    saved = "\ufeff" + KEY.to_key_file(None).replace("\n", "\r\n")
    assert SecretKey.from_key_file(saved).public_key == KEY.public_key


@pytest.mark.parametrize(
    ("call", "error", "says"),
    [
        (lambda: SecretKey.generate("rsa"), InputError, "unknown parameter set"),
        (lambda: SecretKey.from_phrase("zoo " * (1 << 19), SET), InputError, "over 1 MiB"),
        (lambda: SecretKey.from_phrase(TABLE["phrases"][1], SET), InputError, "36 words"),
        (lambda: SecretKey.from_phrase(PHRASE, SET, -1), InputError, "from 0 to"),
        (lambda: SecretKey.from_phrase(PHRASE, SET, 1 << 32), InputError, "from 0 to"),
        (lambda: SecretKey.from_phrase(PHRASE, SET, 1.5), TypeError, "int"),
        (lambda: SecretKey.from_key_file(FILE, "wrong"), PassphraseError, "wrong passphrase"),
        (lambda: SecretKey.from_key_file(KEY.to_key_file(None), "x"), PassphraseError, "not encr"),
        (lambda: SecretKey.from_key_file(FILE, "\udcff"), InputError, "not valid Unicode"),
        (lambda: KEY.to_key_file("\udcff"), InputError, "not valid Unicode"),
        (lambda: SecretKey.from_key_file(FILE), PassphraseError, "needs its passphrase"),
        (lambda: SecretKey.from_key_file(FILE[:99]), FileError, "the key file is damaged"),
        (lambda: SecretKey.from_bytes(bytes(64), SET), InputError, "damaged"),
        (lambda: KEY.to_key_file(), TypeError, "passphrase"),
        (lambda: KEY.to_key_file(""), InputError, "empty"),
        (lambda: KEY.sign("hello"), TypeError, "bytes"),
        (lambda: pickle.dumps(KEY), TypeError, "pickle"),
        (lambda: PublicKey.from_bytes(b"", SET), InputError, "needs 32"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(call, error, says):
    with pytest.raises(error, match=says):
        call()


def test_a_key_shows_no_secret_and_a_wiped_one_does_not_sign():
    key = SecretKey.generate(SET)
    assert repr(key) == f"<SecretKey of {key.public_key}>"
    key.wipe()
    for call in [lambda: key.sign(MESSAGE), key.to_bytes, lambda: key.to_key_file(None)]:
        with pytest.raises(InputError, match="wiped"):
            call()


def test_the_wheel_is_abi3_and_its_stubs_match_the_module():
    assert "-abi3-" in importlib.metadata.distribution("ckb-sphincs").read_text("WHEEL")
    assert "Success" in run(sys.executable, "-m", "mypy.stubtest", "ckb_sphincs._native")


def test_the_first_example_of_the_manual_runs():
    manual = Path(__file__).with_name("README.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    assert re.fullmatch(r"True\nckt1\w+\n", run(sys.executable, "-c", code))
