-- Hashes are bytes, and out points and scripts are in molecule. A list is its items in a row.

CREATE TABLE payment (
    number INTEGER PRIMARY KEY,
    uid BLOB NOT NULL UNIQUE,
    revision INTEGER NOT NULL,
    id TEXT UNIQUE,
    payer BLOB NOT NULL,
    terms BLOB,
    keys BLOB NOT NULL,
    anchor BLOB NOT NULL,
    stage TEXT NOT NULL,
    is_watched INTEGER NOT NULL,
    is_sealed INTEGER NOT NULL,
    -- Covers this row and those of its attempts.
    checksum BLOB NOT NULL
) STRICT;

CREATE INDEX watched ON payment (number) WHERE is_watched;

CREATE TABLE attempt (
    payment INTEGER NOT NULL,
    position INTEGER NOT NULL,
    -- The payment's, so that an outdated page of either table shows.
    revision INTEGER NOT NULL,
    tx_hash BLOB NOT NULL UNIQUE,
    inputs BLOB NOT NULL,
    tx BLOB,
    file TEXT,
    memos TEXT,
    state TEXT NOT NULL,
    is_cancellation INTEGER NOT NULL,
    PRIMARY KEY (payment, position)
) STRICT;

CREATE TABLE payment_key (
    key BLOB NOT NULL,
    payment INTEGER NOT NULL,
    PRIMARY KEY (key, payment)
) STRICT, WITHOUT ROWID;

CREATE TABLE ancestor (
    number INTEGER PRIMARY KEY,
    tx_hash BLOB NOT NULL UNIQUE,
    inputs BLOB NOT NULL,
    checksum BLOB NOT NULL
) STRICT;

-- A second way to each payment and ancestor. Every search takes both, and they must agree.
CREATE TABLE lookup (
    token BLOB NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (token, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE checkpoint (
    lock BLOB PRIMARY KEY,
    next_block INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE deployment (
    tx_hash BLOB NOT NULL,
    output INTEGER NOT NULL,
    -- Null for the all-in-one lock.
    param_set TEXT,
    data_hash BLOB NOT NULL,
    PRIMARY KEY (tx_hash, output)
) STRICT, WITHOUT ROWID;

-- The chain's genesis hash, a checksum of each table that is only read whole, and the code cells
-- that are known to be safe.
CREATE TABLE summary (
    name TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT, WITHOUT ROWID;
