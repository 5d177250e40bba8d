/* Compares the tuned BLAKE2b with ckb-c-stdlib's. */
#include "check.h"
#include "ckb/hash.h"

ORACLE(lock_hash_init);
ORACLE(lock_hash_update);
ORACLE(lock_hash_final);

extern any_function tuned_blake2b, tuned_blake2b_zeros;

enum { BLOCK_SIZE = 128, MAX_PIECE = 3 * BLOCK_SIZE + 2, PIECES = 3 };

/* Hashes data, zeros and data of these sizes. The oracle gets them as one. */
static bool digests_agree(size_t before, size_t zeros, size_t after) {
  static uint8_t data[PIECES * MAX_PIECE];
  char personal[LOCK_HASH_PERSONAL_SIZE];
  uint8_t digests[2][LOCK_HASH_SIZE];
  size_t size = before + zeros + after;
  fill_random(personal, sizeof personal);
  fill_random(data, size);
  memset(data + before, 0, zeros);

  lock_hash hash;
  fill_random(&hash, sizeof hash);
  lock_hash_init(&hash, personal);
  lock_hash_update(&hash, data, before);
  lock_hash_zeros(&hash, zeros);
  lock_hash_update(&hash, data + before + zeros, after);
  lock_hash_final(&hash, digests[0]);

  oracle_lock_hash_init(&hash, personal);
  oracle_lock_hash_update(&hash, data, size);
  oracle_lock_hash_final(&hash, digests[1]);
  return memcmp(digests[0], digests[1], LOCK_HASH_SIZE) == 0;
}

int main(void) {
  static const size_t edges[] = {0, 1, 127, 128, 129, 255, 256, 257, 384, 385};
  enum { EDGES = sizeof edges / sizeof edges[0] };
  for (size_t i = 0; i < (size_t)EDGES * EDGES * EDGES; i++) {
    CHECK(digests_agree(edges[i % EDGES], edges[i / EDGES % EDGES],
                        edges[i / EDGES / EDGES]));
  }
  for (size_t size = 0; size <= MAX_PIECE; size++) {
    CHECK(digests_agree(size, 0, 0));
    CHECK(digests_agree(random_word() % MAX_PIECE, size,
                        random_word() % MAX_PIECE));
  }

  lock_hash state = {{0}};
  CHECK(KEEPS_REGISTERS(tuned_blake2b, (uintptr_t)&state, (uintptr_t)&state));
  CHECK(KEEPS_REGISTERS(tuned_blake2b_zeros, (uintptr_t)&state));
  return 0;
}
