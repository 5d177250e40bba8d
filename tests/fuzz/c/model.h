/*
 * The locks as their formats describe them. The model shares no code with them
 * but BLAKE2b: it parses with molecule's reader, and never streams.
 */
#ifndef FUZZ_MODEL_H
#define FUZZ_MODEL_H

#include "ckb/errors.h"
#include "transaction.h"

typedef struct {
  /* The exit code if every signature is good. */
  lock_status status;
  /* What args must be. It is zero if the lock field cannot be read. */
  uint8_t args[32];
  /* With LOCK_OK, the signatures in the order of their keys. */
  claim claims[UINT8_MAX];
  size_t claim_count;
  /* The FIPS 205 prefix, then the signing message. */
  uint8_t message[2 + 32];
} expectation;

/* `set` names a single-key lock, or is NULL for the all-in-one lock. */
void predict(expectation *expected, const transaction *tx, const char *set);

#endif
