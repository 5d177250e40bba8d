/*
 * The SHA-2 sets. F is a kernel from gen/sha2.py. H and T use SHA-256 for
 * n = 16 and SHA-512 above that, written SHA-X here.
 */
#include "backend.h"
#include "sha2-kernels.h"
#include "words.h"

/* After backend.h, which defines what this needs. */
#include "sha2.h"

#if SPX_SHA512
enum { DIGEST_SIZE = SPX_SHA512_OUTPUT_BYTES };
#define sha_x tuned_sha512
#define sha_x_iv tuned_sha512_iv
#define sha_x_seeded state_seeded_512
#else
enum { DIGEST_SIZE = SPX_SHA256_OUTPUT_BYTES };
#define sha_x tuned_sha256
#define sha_x_iv tuned_sha256_iv
#define sha_x_seeded state_seeded
#endif

enum {
  NODE_WORDS = SPX_N / 8,
  ADDRESS_SIZE = SPX_SHA256_ADDR_BYTES,
  BLOCK_SIZE = 2 * DIGEST_SIZE,
  LENGTH_FIELD_SIZE = DIGEST_SIZE / 4,
  COUNTER_SIZE = 4,
  /* What a buffer needs beside its nodes, with room to spare. */
  PADDING_ROOM = ADDRESS_SIZE + 2 * BLOCK_SIZE,
};

#define LIES_AT(field, offset)                                           \
  _Static_assert(__builtin_offsetof(spx_ctx, field) == (size_t)(offset), \
                 "the kernels look there")
LIES_AT(pub_seed, 0);
LIES_AT(state_seeded, 2 * SPX_N);
LIES_AT(sha_x_seeded, 2 * SPX_N + 40 * SPX_SHA512);

/* Every hash but the masks starts with a block of PK.seed || zeros. */
void tuned_prepare(spx_ctx *context) {
  uint8_t block[BLOCK_SIZE] = {0};
  copy_words(block, context->pub_seed, NODE_WORDS);
  tuned_sha256(context->state_seeded, tuned_sha256_iv, block);
  if (SPX_SHA512) {
    sha_x(context->sha_x_seeded, sha_x_iv, block);
  }
}

/*
 * Pads the `size` bytes of `message`, which follow `before` hashed ones, and
 * returns the new size.
 */
TUNED_INLINE size_t pad(uint8_t *message, size_t size, size_t before) {
  size_t padded = ((size + LENGTH_FIELD_SIZE) / BLOCK_SIZE + 1) * BLOCK_SIZE;
  store_word(message + size, 0, 0x80);
  for (size_t at = size + 8; at < padded - 8; at += 8) {
    store_word(message + at, 0, 0);
  }
  store_word(message + padded - 8, 0, __builtin_bswap64(8 * (before + size)));
  return padded;
}

/*
 * XORs `data` with MGF1-SHA-X(PK.seed || ADRSc), each of whose inputs is one
 * block. It rounds `size` up to whole digests.
 */
TUNED_INLINE void apply_mask(uint8_t *data, size_t size, const spx_ctx *context,
                             const uint32_t address[8]) {
  enum { COUNTER = SPX_N + ADDRESS_SIZE };
  uint8_t block[BLOCK_SIZE];
  copy_words(block, context->pub_seed, NODE_WORDS);
  copy_words(block + SPX_N, address, 3);
  store_word(block + COUNTER, 0, 0);
  pad(block, COUNTER + COUNTER_SIZE, 0);
  for (size_t done = 0; done < size; done += DIGEST_SIZE) {
    uint64_t mask[DIGEST_SIZE / 8];
    sha_x(mask, sha_x_iv, block);
    block[COUNTER + COUNTER_SIZE - 1]++;
    TUNED_UNROLL
    for (size_t i = 0; i < DIGEST_SIZE / 8; i++) {
      store_word(data + done, i, load_word(data + done, i) ^ mask[i]);
    }
  }
}

/* Returns where the nodes go. */
TUNED_INLINE uint8_t *begin(uint8_t *message, const uint32_t address[8]) {
  copy_words(message, address, 3);
  return message + ADDRESS_SIZE;
}

/* SHA-X(PK.seed || zeros || ADRSc || M), resumed after the first block. */
TUNED_INLINE void finish(uint8_t *out, uint8_t *message, size_t count,
                         const spx_ctx *context, const uint32_t address[8]) {
  if (TUNED_ROBUST) {
    apply_mask(message + ADDRESS_SIZE, count * SPX_N, context, address);
  }
  size_t size = pad(message, ADDRESS_SIZE + count * SPX_N, BLOCK_SIZE);
  uint8_t digest[DIGEST_SIZE];
  sha_x(digest, context->sha_x_seeded, message);
  for (size_t done = BLOCK_SIZE; done < size; done += BLOCK_SIZE) {
    sha_x(digest, digest, message + done);
  }
  copy_words(out, digest, NODE_WORDS);
}

/* The simple sets have a kernel for this, in locks that have room for it. */
__attribute__((weak)) void tuned_node(uint8_t *out, const uint8_t *left,
                                      const uint8_t *right,
                                      const spx_ctx *context,
                                      const uint32_t address[8]) {
  uint8_t message[2 * SPX_N + PADDING_ROOM];
  uint8_t *nodes = begin(message, address);
  copy_words(nodes, left, NODE_WORDS);
  copy_words(nodes + SPX_N, right, NODE_WORDS);
  finish(out, message, 2, context, address);
}

void tuned_compress(uint8_t *out, const uint8_t *in, size_t count,
                    const spx_ctx *context, const uint32_t address[8]) {
  uint8_t message[SPX_WOTS_BYTES + PADDING_ROOM];
  uint8_t *nodes = begin(message, address);
  for (size_t i = 0; i < count; i++) {
    copy_words(nodes + i * SPX_N, in + i * SPX_N, NODE_WORDS);
  }
  finish(out, message, count, context, address);
}
