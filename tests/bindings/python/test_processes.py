"""Threads and `fork`."""

import sys
import threading
import time
from pathlib import Path

import pytest

from ckb_sphincs import SecretKey
from support import MESSAGE, SET, in_child, run

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def test_another_thread_runs_during_a_signature():
    key = SecretKey.generate("slh-dsa-shake-128s")
    interval = sys.getswitchinterval()
    # Now this thread gets a turn only when the other one gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        signatures = []
        signer = threading.Thread(target=lambda: signatures.append(key.sign(MESSAGE)))
        signer.start()
        ran_meanwhile = not signatures
        signer.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile and key.public_key.verify(MESSAGE, signatures[0])


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it counts threads in /proc")
def test_signing_starts_a_pool_of_threads_in_a_child_too():
    code = f"""
import os, ckb_sphincs
def count():
    ckb_sphincs.SecretKey.generate("{SET}").sign(b"")
    print(len(os.listdir("/proc/self/task")) - 1, flush=True)
count()
os.wait() if os.fork() else count()
"""
    assert run(sys.executable, "-c", code, RAYON_NUM_THREADS="3").split() == ["3", "3"]


def test_children_and_grandchildren_sign_while_their_parent_does():
    key = SecretKey.generate(SET)
    stop = threading.Event()

    def signs():
        return key.public_key.verify(MESSAGE, key.sign(MESSAGE))

    def keep_signing():
        while not stop.is_set():
            signs()

    busy = threading.Thread(target=keep_signing)
    busy.start()
    try:
        for _ in range(10):
            time.sleep(0.001)
            assert in_child(lambda: signs() and in_child(signs) and signs())
    finally:
        stop.set()
        busy.join()


def test_children_do_not_share_randomness(tmp_path):
    SecretKey.generate(SET)
    for name in "ab":
        file = tmp_path / name
        assert in_child(lambda file=file: file.write_bytes(SecretKey.generate(SET).to_bytes()))
    assert (tmp_path / "a").read_bytes() != (tmp_path / "b").read_bytes()
