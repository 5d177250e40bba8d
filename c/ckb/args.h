/* The running script's args, which for both SPHINCS+ locks are one hash. */
#ifndef CKB_LOCK_ARGS_H
#define CKB_LOCK_ARGS_H

#include "ckb/errors.h"
#include "ckb/hash.h"

typedef struct {
  uint8_t bytes[LOCK_HASH_SIZE];
} lock_args;

lock_status lock_args_load(lock_args *args);

/* Finishes `hash`, and fails unless its digest equals `args`. */
lock_status lock_args_match(const lock_args *args, lock_hash *hash);

#endif
