/* ../ckb/hash.h on the kernels from gen/blake2b.py. */
#include <string.h>

#include "ckb/hash.h"
#include "words.h"

enum { BLOCK_SIZE = 128 };

typedef struct __attribute__((may_alias)) {
  /* The kernels read these three. */
  uint64_t chaining_value[8];
  uint64_t compressed_size;
  uint64_t final_flag;
  /* A full block waits here, since the last one is compressed differently. */
  size_t buffered;
  uint8_t buffer[BLOCK_SIZE];
} blake2b;

_Static_assert(sizeof(blake2b) <= sizeof(lock_hash), "state size");

void tuned_blake2b(blake2b *state, const uint8_t *block);
void tuned_blake2b_zeros(blake2b *state);
extern const uint64_t tuned_blake2b_iv[8];

void lock_hash_init(lock_hash *hash, const char *personal) {
  blake2b *state = (blake2b *)hash;
  copy_words(state->chaining_value, tuned_blake2b_iv, 8);
  /* The parameter block: digest size, no key, fanout 1, depth 1. */
  state->chaining_value[0] ^= LOCK_HASH_SIZE | 1U << 16 | 1U << 24;
  state->chaining_value[6] ^= load_word(personal, 0);
  state->chaining_value[7] ^= load_word(personal, 1);
  state->compressed_size = 0;
  state->final_flag = 0;
  state->buffered = 0;
}

/* Counts what fits of `size` bytes as buffered, and returns that much. */
static size_t reserve(blake2b *state, size_t size) {
  size_t room = BLOCK_SIZE - state->buffered;
  size_t taken = size < room ? size : room;
  state->buffered += taken;
  return taken;
}

static void compress(blake2b *state, const uint8_t *block) {
  state->compressed_size += BLOCK_SIZE;
  tuned_blake2b(state, block);
}

void lock_hash_update(lock_hash *hash, const void *data, size_t size) {
  blake2b *state = (blake2b *)hash;
  const uint8_t *bytes = data;
  uint8_t *free_part = state->buffer + state->buffered;
  size_t done = reserve(state, size);
  memcpy(free_part, bytes, done);
  if (done == size) {
    return;
  }
  compress(state, state->buffer);
  for (; size - done > BLOCK_SIZE; done += BLOCK_SIZE) {
    compress(state, bytes + done);
  }
  state->buffered = size - done;
  memcpy(state->buffer, bytes + done, state->buffered);
}

void lock_hash_zeros(lock_hash *hash, size_t size) {
  blake2b *state = (blake2b *)hash;
  uint8_t *free_part = state->buffer + state->buffered;
  size_t done = reserve(state, size);
  memset(free_part, 0, done);
  if (done == size) {
    return;
  }
  compress(state, state->buffer);
  for (; size - done > BLOCK_SIZE; done += BLOCK_SIZE) {
    state->compressed_size += BLOCK_SIZE;
    tuned_blake2b_zeros(state);
  }
  state->buffered = size - done;
  memset(state->buffer, 0, state->buffered);
}

void lock_hash_final(lock_hash *hash, uint8_t *digest) {
  blake2b *state = (blake2b *)hash;
  memset(state->buffer + state->buffered, 0, BLOCK_SIZE - state->buffered);
  state->compressed_size += state->buffered;
  state->final_flag = UINT64_MAX;
  tuned_blake2b(state, state->buffer);
  copy_words(digest, state->chaining_value, LOCK_HASH_SIZE / 8);
}
