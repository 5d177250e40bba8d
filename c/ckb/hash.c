/* hash.h on ckb-c-stdlib's BLAKE2b: the oracle for the tuned one. */
#include "ckb/hash.h"

#include <blake2b.h>
#include <string.h>

_Static_assert(sizeof(blake2b_state) <= sizeof(lock_hash), "state size");

void lock_hash_init(lock_hash *hash, const char *personal) {
  blake2b_param parameters;
  memset(&parameters, 0, sizeof parameters);
  parameters.digest_length = LOCK_HASH_SIZE;
  parameters.fanout = 1;
  parameters.depth = 1;
  memcpy(parameters.personal, personal, LOCK_HASH_PERSONAL_SIZE);
  blake2b_init_param((blake2b_state *)hash, &parameters);
}

void lock_hash_update(lock_hash *hash, const void *data, size_t size) {
  blake2b_update((blake2b_state *)hash, data, size);
}

void lock_hash_zeros(lock_hash *hash, size_t size) {
  static uint8_t zeros[4096];
  for (; size > sizeof zeros; size -= sizeof zeros) {
    lock_hash_update(hash, zeros, sizeof zeros);
  }
  lock_hash_update(hash, zeros, size);
}

void lock_hash_final(lock_hash *hash, uint8_t *digest) {
  blake2b_final((blake2b_state *)hash, digest, LOCK_HASH_SIZE);
}
