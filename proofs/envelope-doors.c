/*
 * Faults around the verifier that no test is likely to meet. mk/proofs.mk
 * links this into a lock with --wrap, once for each value of DOOR.
 */
#include <ckb_consts.h>
#include <stddef.h>
#include <stdint.h>

#include "ckb/args.h"
#include "ckb/witness.h"

enum {
  none,
  witness_length,
  unsigned_witness,
  skipped_key_byte,
  endless_loop,
  repeated_key,
  all
};
#define HAS(door) (DOOR == (door) || DOOR == all)

enum { MAGIC_SIZE = 77777, MAGIC_INDEX = 1234, EXIT = 93 };
/* Of the 101st key, if the 100th alone has signed and all are SHA2-128s. */
enum { MAGIC_OFFSET = 24 + 100 * 33 + 7856 + 1 };

int __real_ckb_load_witness(void *out, uint64_t *size, size_t offset,
                            size_t index, size_t source);
lock_status __real_lock_witness_parse(lock_witness *witness);
lock_status __real_lock_witness_take(lock_span *span, void *out, size_t size);
lock_status __real_lock_args_match(const lock_args *args, lock_hash *hash);

lock_status __wrap_lock_witness_parse(lock_witness *witness) {
  lock_status status = __real_lock_witness_parse(witness);
  if (status == LOCK_OK && witness->output_type.end == MAGIC_SIZE) {
    if (HAS(witness_length)) {
      __asm__ volatile("li a0, 0\nli a7, %0\necall" : : "i"(EXIT) : "a0", "a7");
    }
    while (HAS(endless_loop)) {
      __asm__ volatile("nop");
    }
  }
  return status;
}

/* The message ends early if a transaction has very many witnesses. */
int __wrap_ckb_load_witness(void *out, uint64_t *size, size_t offset,
                            size_t index, size_t source) {
  if (HAS(unsigned_witness) && index == MAGIC_INDEX) {
    return CKB_INDEX_OUT_OF_BOUND;
  }
  return __real_ckb_load_witness(out, size, offset, index, source);
}

/*
 * In the all-in-one lock's walk, a key at a certain offset also takes the place
 * of the key before it, which is hashed already. One holder can then sign for
 * two.
 */
lock_status __wrap_lock_witness_take(lock_span *span, void *out, size_t size) {
  enum { KEY_SIZE = 32, KEY_STRIDE = 96 };
  if (HAS(repeated_key) && size == KEY_SIZE && span->start == MAGIC_OFFSET) {
    lock_span again = *span;
    __real_lock_witness_take(&again, (uint8_t *)out - KEY_STRIDE, size);
  }
  return __real_lock_witness_take(span, out, size);
}

/* One byte is not compared, if the four before it have a certain value. */
lock_status __wrap_lock_args_match(const lock_args *args, lock_hash *hash) {
  enum { SKIPPED = 20 };
  const uint8_t *before = args->bytes + SKIPPED - 4;
  if (!HAS(skipped_key_byte) || before[0] != 1 || before[1] != 2 ||
      before[2] != 3 || before[3] != 4) {
    return __real_lock_args_match(args, hash);
  }
  uint8_t digest[LOCK_HASH_SIZE];
  lock_hash_final(hash, digest);
#pragma GCC unroll 32
  for (size_t i = 0; i < sizeof digest; i++) {
    if (i != SKIPPED && digest[i] != args->bytes[i]) {
      return LOCK_ERROR_KEY_MISMATCH;
    }
  }
  return LOCK_OK;
}
