/*
 * SHA-2 on bytes, in place of upstream's sha2.c, whose own compression
 * functions would add some 25 KB to a lock. It serves upstream's hash_message.
 * A state is the chaining value, then the number of bytes hashed.
 */
#include <string.h>

#include "sha2-kernels.h"
#include "words.h"

/* Upstream's header wants n for a check, and names this type. */
#include "context.h"
#include "sha2.h"

enum { MAX_DIGEST_SIZE = SPX_SHA512_OUTPUT_BYTES, COUNTER_SIZE = 4 };

typedef struct {
  void (*compress)(void *out, const void *state, const void *block);
  const uint8_t *iv;
  /* A block is twice this, and the padding's length field a quarter. */
  size_t digest_size;
} variant;

static const variant sha_256 = {tuned_sha256, tuned_sha256_iv,
                                SPX_SHA256_OUTPUT_BYTES};
static const variant sha_512 = {tuned_sha512, tuned_sha512_iv,
                                SPX_SHA512_OUTPUT_BYTES};

static void start(const variant *sha, uint8_t *state) {
  memcpy(state, sha->iv, sha->digest_size);
  store_word(state + sha->digest_size, 0, 0);
}

static void add_blocks(const variant *sha, uint8_t *state, const uint8_t *in,
                       size_t count) {
  size_t block_size = 2 * sha->digest_size;
  for (size_t i = 0; i < count; i++) {
    sha->compress(state, state, in + i * block_size);
  }
  uint8_t *length = state + sha->digest_size;
  store_word(length, 0, load_word(length, 0) + count * block_size);
}

static void finish(const variant *sha, uint8_t *out, uint8_t *state,
                   const uint8_t *in, size_t size) {
  size_t block_size = 2 * sha->digest_size;
  uint64_t bits = 8 * (load_word(state + sha->digest_size, 0) + size);
  size_t rest = size % block_size;
  add_blocks(sha, state, in, size / block_size);

  uint8_t tail[2 * SPX_SHA512_BLOCK_BYTES] = {0};
  size_t blocks = rest + sha->digest_size / 4 < block_size ? 1 : 2;
  memcpy(tail, in + size - rest, rest);
  tail[rest] = 0x80;
  store_word(tail + blocks * block_size - 8, 0, __builtin_bswap64(bits));
  add_blocks(sha, state, tail, blocks);
  memcpy(out, state, sha->digest_size);
}

/* hash_message passes two nodes and a digest, and wants at most 49 bytes. */
static void mgf1(const variant *sha, uint8_t *out, size_t size,
                 const uint8_t *seed, size_t seed_size) {
  uint8_t input[2 * MAX_DIGEST_SIZE + COUNTER_SIZE] = {0};
  memcpy(input, seed, seed_size);
  for (size_t done = 0; done < size; done += sha->digest_size) {
    uint8_t state[MAX_DIGEST_SIZE + 8];
    uint8_t digest[MAX_DIGEST_SIZE];
    start(sha, state);
    finish(sha, digest, state, input, seed_size + COUNTER_SIZE);
    size_t left = size - done;
    memcpy(out + done, digest,
           left < sha->digest_size ? left : sha->digest_size);
    input[seed_size + COUNTER_SIZE - 1]++;
  }
}

#define DEFINE_UPSTREAM_API(bits)                                          \
  void sha##bits##_inc_init(uint8_t *state) { start(&sha_##bits, state); } \
  void sha##bits##_inc_blocks(uint8_t *state, const uint8_t *in,           \
                              size_t inblocks) {                           \
    add_blocks(&sha_##bits, state, in, inblocks);                          \
  }                                                                        \
  void sha##bits##_inc_finalize(uint8_t *out, uint8_t *state,              \
                                const uint8_t *in, size_t inlen) {         \
    finish(&sha_##bits, out, state, in, inlen);                            \
  }                                                                        \
  void mgf1_##bits(unsigned char *out, unsigned long outlen,               \
                   const unsigned char *in, unsigned long inlen) {         \
    mgf1(&sha_##bits, out, outlen, in, inlen);                             \
  }

DEFINE_UPSTREAM_API(256)
DEFINE_UPSTREAM_API(512)
