/*
 * Upstream was not written for the limited-use sets. This follows it through
 * whole verifications, and compares each call of thash with the one that FIPS
 * 205 makes: its address, and its input. The sizes here are the draft's, not
 * those of our parameter header.
 *
 * A signer that shares a fault with the lock would hide it. No signer is
 * involved here: the signatures are noise, which is hashed like any other.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ckb-sphincsplus.h"
#include "thash.h"
#include "wots.h"

#ifdef SPX_SHA2
#include "sha2.h"
#else
#include "fips202.h"
#endif

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char *text, int line) {
  if (!holds) {
    (void)fprintf(stderr, "limited-use-test.c:%d: %s does not hold\n", line,
                  text);
    exit(EXIT_FAILURE);
  }
}

static const size_t N = 16;
enum { HEIGHT = 22, FORS_HEIGHT = 24, FORS_TREES = 6, CHAINS = 68 };
enum { NODE_SIZE = 16, DIGEST_SIZE = 21, SIGNATURE_SIZE = 3856 };
enum { WOTS_HASH, WOTS_PK, TREE, FORS_TREE, FORS_ROOTS };
enum { RUNS = 64, MAX_CALLS = 400 };

typedef struct {
  uint8_t address[32];
  size_t nodes;
  uint8_t in[CHAINS * NODE_SIZE];
  uint8_t out[NODE_SIZE];
} call;

static call calls[MAX_CALLS];
static size_t recorded;
static size_t replayed;

/* The linker's --wrap sends upstream's calls of thash through this file. */
extern __typeof__(thash) real_thash __asm__("__real_thash");
extern __typeof__(thash) recording_thash __asm__("__wrap_thash");

void recording_thash(unsigned char *out, const unsigned char *in,
                     unsigned int inblocks, const spx_ctx *ctx,
                     uint32_t addr[8]) {
  CHECK(recorded < MAX_CALLS && inblocks <= CHAINS);
  call *made = &calls[recorded++];
  memcpy(made->address, addr, sizeof made->address);
  made->nodes = inblocks;
  memcpy(made->in, in, inblocks * N);
  real_thash(out, in, inblocks, ctx, addr);
  memcpy(made->out, out, N);
}

/* ADRS after its layer and tree, which are zero. */
typedef struct {
  uint32_t type, key_pair, chain_or_height, step_or_index;
} address;

/* Upstream's next call must have been this one. Gives its result. */
static void expect(uint8_t *out, address at, const uint8_t *in, size_t nodes) {
  uint32_t words[] = {at.type, at.key_pair, at.chain_or_height,
                      at.step_or_index};
  uint8_t full[32] = {0};
  for (size_t i = 0; i < 16; i++) {
    full[16 + i] = (uint8_t)(words[i / 4] >> (24 - 8 * (i % 4)));
  }
  CHECK(replayed < recorded);
  const call *made = &calls[replayed++];
#ifdef SPX_SHA2
  /* ADRSc has 9 bytes of layer and tree, and 1 of type. */
  CHECK(memcmp(made->address, full + 10, 22) == 0);
#else
  CHECK(memcmp(made->address, full, 32) == 0);
#endif
  CHECK(made->nodes == nodes && memcmp(made->in, in, nodes * N) == 0);
  memcpy(out, made->out, N);
}

static void expect_path(uint8_t *node, address at, const uint8_t *siblings,
                        uint32_t height) {
  for (size_t level = 0; level < height; level++) {
    uint8_t children[2 * NODE_SIZE];
    size_t side = at.step_or_index % 2;
    memcpy(children + side * N, node, N);
    memcpy(children + (1 - side) * N, siblings + level * N, N);
    at.chain_or_height++;
    at.step_or_index /= 2;
    expect(node, at, children, 2);
  }
}

/* 64 digits in base 4, then their checksum's 4, which fill a byte unshifted. */
static void wots_digits(unsigned digits[CHAINS], const uint8_t *message) {
  unsigned checksum = 0;
  for (size_t i = 0; i < CHAINS; i++) {
    unsigned byte = i < 64 ? message[i / 4] : checksum;
    digits[i] = byte >> (6 - 2 * (i % 4)) & 3;
    checksum += i < 64 ? 3 - digits[i] : 0;
  }
}

static void hash_of_message(uint8_t digest[DIGEST_SIZE], const uint8_t *key,
                            const uint8_t *message, const uint8_t *randomizer) {
  uint8_t input[3 * NODE_SIZE + 2 + CKB_SPHINCS_MESSAGE_SIZE] = {0};
  memcpy(input, randomizer, N);
  memcpy(input + N, key, 2 * N);
  memcpy(input + 3 * N + 2, message, CKB_SPHINCS_MESSAGE_SIZE);
#ifdef SPX_SHA2
  uint8_t seed[2 * NODE_SIZE + 32];
  memcpy(seed, input, 2 * N);
  sha256(seed + 2 * N, input, sizeof input);
  mgf1_256(digest, DIGEST_SIZE, seed, sizeof seed);
#else
  shake256(digest, DIGEST_SIZE, input, sizeof input);
#endif
}

static uint32_t three_bytes(const uint8_t *bytes) {
  return (uint32_t)(bytes[0] << 16 | bytes[1] << 8 | bytes[2]);
}

/* Algorithm 20 of FIPS 205, for one layer. */
static void expect_verification(const uint8_t *digest,
                                const uint8_t *signature) {
  uint32_t leaf = three_bytes(digest + 18) % (1U << HEIGHT);
  uint8_t nodes[CHAINS * NODE_SIZE];
  uint8_t node[NODE_SIZE];
  const uint8_t *next = signature + N;

  for (size_t tree = 0; tree < FORS_TREES; tree++) {
    uint32_t index = (tree << FORS_HEIGHT) + three_bytes(digest + 3 * tree);
    address at = {FORS_TREE, leaf, 0, index};
    expect(nodes + tree * N, at, next, 1);
    expect_path(nodes + tree * N, at, next + N, FORS_HEIGHT);
    next += (1 + FORS_HEIGHT) * N;
  }
  expect(node, (address){FORS_ROOTS, leaf, 0, 0}, nodes, FORS_TREES);

  unsigned digits[CHAINS];
  wots_digits(digits, node);
  for (uint32_t chain = 0; chain < CHAINS; chain++, next += N) {
    uint8_t *end = memcpy(nodes + chain * N, next, N);
    for (uint32_t step = digits[chain]; step < 3; step++) {
      expect(end, (address){WOTS_HASH, leaf, chain, step}, end, 1);
    }
  }
  expect(node, (address){WOTS_PK, leaf, 0, 0}, nodes, CHAINS);
  expect_path(node, (address){TREE, 0, 0, leaf}, next, HEIGHT);

  CHECK(next + HEIGHT * N == signature + SIGNATURE_SIZE);
  CHECK(replayed == recorded);
}

static void fill_with_noise(uint8_t *out, size_t size) {
  static uint64_t state;
  for (size_t i = 0; i < size; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    out[i] = (uint8_t)(state >> 56);
  }
}

/* Noise gives checksums near 96 only. These are all, from 0 to 192. */
static void check_every_checksum(void) {
  uint8_t message[NODE_SIZE] = {0};
  for (size_t sum = 0; sum <= 192; sum++) {
    unsigned ours[CHAINS];
    unsigned upstreams[SPX_WOTS_LEN];
    wots_digits(ours, message);
    chain_lengths(upstreams, message);
    CHECK(sizeof ours == sizeof upstreams);
    CHECK(memcmp(ours, upstreams, sizeof ours) == 0);
    CHECK(ours[64] * 64 + ours[65] * 16 + ours[66] * 4 + ours[67] == 192 - sum);
    message[sum / 12 % N] += 1U << (2 * (sum / 3 % 4));
  }
}

int main(void) {
  static uint8_t signature[SIGNATURE_SIZE];
  uint8_t key[2 * NODE_SIZE];
  uint8_t message[CKB_SPHINCS_MESSAGE_SIZE];
  uint8_t digest[DIGEST_SIZE];
  uint8_t set_bits[DIGEST_SIZE] = {0};

  for (size_t run = 0; run < RUNS; run++) {
    fill_with_noise(key, sizeof key);
    fill_with_noise(message, sizeof message);
    fill_with_noise(signature, sizeof signature);
    recorded = replayed = 0;
    CHECK(!ckb_sphincs.verify(key, message, signature, sizeof signature));
    hash_of_message(digest, key, message, signature);
    expect_verification(digest, signature);
    for (size_t i = 0; i < DIGEST_SIZE; i++) {
      set_bits[i] |= digest[i];
    }
  }
  /* Each bit of each index was tried, and the two that a leaf's must drop. */
  for (size_t i = 0; i < DIGEST_SIZE; i++) {
    CHECK(set_bits[i] == 0xff);
  }
  check_every_checksum();
  return EXIT_SUCCESS;
}
