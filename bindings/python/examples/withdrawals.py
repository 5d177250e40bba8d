"""A withdrawal service. It pays each row of an SQLite table once, however often it is killed.

python withdrawals.py URL HOME KEY_FILE DATABASE
"""

import os
import sqlite3
import sys
import time
from pathlib import Path

from ckb_sphincs import Error, SecretKey, Wallet

FINAL_DEPTH = 24

url, home, key_file, database = sys.argv[1:]
wallet = Wallet(url, home, timeout=30)
passphrase = os.environ.get("CKB_SPHINCS_PASSPHRASE")
key = SecretKey.from_key_file(Path(key_file).read_text(encoding="utf-8"), passphrase)
db = sqlite3.connect(database, isolation_level=None)
# AUTOINCREMENT, as a number must never be used again.
db.execute("""CREATE TABLE IF NOT EXISTS withdrawals (
    number INTEGER PRIMARY KEY AUTOINCREMENT, address TEXT NOT NULL, amount TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'new', detail TEXT)""")
print("Paying from", wallet.address(key), flush=True)

while True:
    due = db.execute("SELECT number, address, amount FROM withdrawals WHERE state != 'paid'")
    for number, address, amount in due.fetchall():
        try:
            # The first call sends. Later ones report its depth, and send it again if it is lost.
            payment = wallet.pay(key, address, amount, id=f"withdrawal-{number}", confirmations=0)
            state, detail = "paid" if payment.depth >= FINAL_DEPTH else "sent", payment.tx_hash
        except Error as error:
            # It is tried again. An error is no reason to refund: only wallet.status can say that.
            state, detail = "stuck", str(error)
        update = "UPDATE withdrawals SET state = ?, detail = ? WHERE number = ?"
        db.execute(update, (state, detail, number))
    time.sleep(2)
