/* BLAKE2b-256. BACKEND=ref links hash.c, BACKEND=tuned ../tuned/blake2b.c. */
#ifndef CKB_LOCK_HASH_H
#define CKB_LOCK_HASH_H

#include <stddef.h>
#include <stdint.h>

enum { LOCK_HASH_SIZE = 32, LOCK_HASH_PERSONAL_SIZE = 16 };

#define LOCK_HASH_DEFAULT "ckb-default-hash"

/* Room for either implementation's state. */
typedef struct {
  uint64_t opaque[32];
} lock_hash;

/* `personal` is LOCK_HASH_PERSONAL_SIZE characters. */
void lock_hash_init(lock_hash *hash, const char *personal);
void lock_hash_update(lock_hash *hash, const void *data, size_t size);
/* The same as lock_hash_update with `size` zero bytes. */
void lock_hash_zeros(lock_hash *hash, size_t size);
/* Writes LOCK_HASH_SIZE bytes. `hash` is then used up. */
void lock_hash_final(lock_hash *hash, uint8_t *digest);

#endif
