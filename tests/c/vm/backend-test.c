/* Compares one family's tuned back end with upstream's functions. */
#include "tuned/backend.h"
#include "check.h"
#include "hash.h"
#include "thash.h"
#include "utils.h"
#include "wots.h"

ORACLE(initialize_hash_function);
ORACLE(thash);
ORACLE(wots_pk_from_sig);
ORACLE(compute_root);
ORACLE(hash_message);

extern any_function *const register_clobberers[];

/* The tallest tree that the back end may be asked to climb. */
#ifdef CKB_SPHINCS_LIMITED_USE
enum { MAX_HEIGHT = 32 };
#else
enum { MAX_HEIGHT = 14 };
#endif
/* More than two blocks of any hash. */
enum { MAX_MESSAGE = 280, CHAIN_END = SPX_WOTS_W - 1 };
/* The most that hash_message asks of a hash. */
enum { MAX_DIGEST = 49 };
enum { MARGIN = 16, BUFFER_SIZE = SPX_WOTS_BYTES + 2 * MARGIN };

typedef enum { RANDOM, ALL_ONES, ALL_ZEROS } filling;

/* The two sides start each case equal, and must end it so, margins included. */
typedef struct {
  spx_ctx context;
  uint32_t address[8];
  uint8_t buffer[BUFFER_SIZE];
  uint8_t *out;
} side;

static side tuned;
static side oracle;
static uint8_t input_buffer[BUFFER_SIZE];
static uint8_t *in;
static filling fill_mode;

static void fill(void *out, size_t size) {
  if (fill_mode == RANDOM) {
    fill_random(out, size);
  } else {
    memset(out, fill_mode == ALL_ONES ? 0xff : 0, size);
  }
}

static void new_key(void) {
  fill(tuned.context.pub_seed, SPX_N);
  memcpy(oracle.context.pub_seed, tuned.context.pub_seed, SPX_N);
  initialize_hash_function(&tuned.context);
  oracle_initialize_hash_function(&oracle.context);
}

/* Input and output lie at any alignment, and every address bit may be set. */
static void new_case(void) {
  fill(input_buffer, BUFFER_SIZE);
  fill(tuned.address, sizeof tuned.address);
  memcpy(oracle.address, tuned.address, sizeof tuned.address);
  memcpy(tuned.buffer, input_buffer, BUFFER_SIZE);
  memcpy(oracle.buffer, input_buffer, BUFFER_SIZE);
  size_t shift = MARGIN + random_word() % 8;
  tuned.out = tuned.buffer + shift;
  oracle.out = oracle.buffer + shift;
  in = input_buffer + random_word() % 8;
}

static bool sides_agree(void) {
  return memcmp(tuned.buffer, oracle.buffer, BUFFER_SIZE) == 0;
}

static bool thash_agrees(unsigned count, bool in_place) {
  new_case();
  thash(tuned.out, in_place ? tuned.out : in, count, &tuned.context,
        tuned.address);
  oracle_thash(oracle.out, in_place ? oracle.out : in, count, &oracle.context,
               oracle.address);
  return sides_agree();
}

static bool chains_agree(unsigned first_start, size_t count) {
  new_case();
  unsigned starts[SPX_WOTS_LEN];
  for (size_t i = 0; i < count; i++) {
    starts[i] = (first_start + 7 * i) % SPX_WOTS_W;
    uint8_t *node = oracle.out + i * SPX_N;
    memcpy(node, in + i * SPX_N, SPX_N);
    for (unsigned position = starts[i]; position < CHAIN_END; position++) {
      memcpy(oracle.address, tuned.address, sizeof tuned.address);
      ((uint8_t *)oracle.address)[SPX_OFFSET_CHAIN_ADDR] ^= i;
      ((uint8_t *)oracle.address)[SPX_OFFSET_HASH_ADDR] ^= position;
      oracle_thash(node, node, 1, &oracle.context, oracle.address);
    }
  }
  CHECK(KEEPS_REGISTERS(tuned_chains, (uintptr_t)tuned.out, (uintptr_t)in,
                        (uintptr_t)&tuned.context, (uintptr_t)tuned.address,
                        (uintptr_t)starts, count));
  return sides_agree();
}

static bool wots_agrees(void) {
  new_case();
  uint8_t message[SPX_N];
  fill(message, SPX_N);
  wots_pk_from_sig(tuned.out, in, message, &tuned.context, tuned.address);
  oracle_wots_pk_from_sig(oracle.out, in, message, &oracle.context,
                          oracle.address);
  return sides_agree();
}

static bool root_agrees(uint32_t height) {
  new_case();
  uint32_t index[2];
  fill(index, sizeof index);
#ifdef CKB_SPHINCS_LIMITED_USE
  /* As upstream calls it: a leaf of this tree, after some whole trees. */
  uint32_t in_tree = UINT32_MAX >> (32 - height);
  index[0] &= in_tree;
  index[1] &= ~in_tree;
#endif
  compute_root(tuned.out, in, index[0], index[1], in + SPX_N, height,
               &tuned.context, tuned.address);
  oracle_compute_root(oracle.out, in, index[0], index[1], in + SPX_N, height,
                      &oracle.context, oracle.address);
  return sides_agree();
}

static bool digest_agrees(size_t size) {
  new_case();
  uint64_t tree[2];
  uint32_t leaf[2];
  const uint8_t *key = in + SPX_N;
  const uint8_t *message = key + (size_t)SPX_PK_BYTES;
  hash_message(tuned.out, &tree[0], &leaf[0], in, key, message, size,
               &tuned.context);
  oracle_hash_message(oracle.out, &tree[1], &leaf[1], in, key, message, size,
                      &oracle.context);
  return sides_agree() && tree[0] == tree[1] && leaf[0] == leaf[1];
}

/* hash_message keeps these outputs on its stack, where an overrun would hide.
 */
#if defined(SPX_SHA2)
#include "sha2.h"
ORACLE(mgf1_256);
ORACLE(mgf1_512);

static bool expansion_agrees(size_t size) {
  new_case();
  mgf1_256(tuned.out, size, in, SPX_N);
  oracle_mgf1_256(oracle.out, size, in, SPX_N);
  CHECK(sides_agree());
  mgf1_512(tuned.out, size, in, SPX_N);
  oracle_mgf1_512(oracle.out, size, in, SPX_N);
  return sides_agree();
}
#elif defined(SPX_HARAKA)
#include "haraka.h"
ORACLE(haraka_S);

static bool expansion_agrees(size_t size) {
  new_case();
  uint8_t state[65];
  haraka_S_inc_init(state);
  haraka_S_inc_absorb(state, in, SPX_N, &tuned.context);
  haraka_S_inc_finalize(state);
  haraka_S_inc_squeeze(tuned.out, size, state, &tuned.context);
  oracle_haraka_S(oracle.out, size, in, SPX_N, &oracle.context);
  return sides_agree();
}
#elif defined(CKB_SPHINCS_LIMITED_USE)
#include "fips202.h"
ORACLE(shake256);

/* The second piece starts at every place in a word, and fills the block. */
static bool expansion_agrees(size_t size) {
  new_case();
  uint64_t state[26];
  shake256_inc_init(state);
  shake256_inc_absorb(state, in, size);
  shake256_inc_absorb(state, in + size, SHAKE256_RATE);
  shake256_inc_finalize(state);
  shake256_inc_squeeze(tuned.out, size, state);
  oracle_shake256(oracle.out, size, in, size + SHAKE256_RATE);
  return sides_agree();
}
#endif

/* C between this test and a kernel would hide a register that it saves too. */
static void check_registers(void) {
  new_case();
  uintptr_t out = (uintptr_t)tuned.out;
  uintptr_t source = (uintptr_t)in;
#ifdef CKB_SPHINCS_LIMITED_USE
  CHECK(KEEPS_REGISTERS(tuned_path, out, source, (uintptr_t)&tuned.context,
                        (uintptr_t)tuned.address, 1, 2));
#else
  CHECK(KEEPS_REGISTERS(tuned_node, out, source, source,
                        (uintptr_t)&tuned.context, (uintptr_t)tuned.address));
#endif
#if defined(SPX_SHAKE)
  extern any_function tuned_keccak;
  CHECK(KEEPS_REGISTERS(tuned_keccak, out));
#elif defined(SPX_SHA2)
  extern any_function tuned_sha256, tuned_sha512;
  CHECK(KEEPS_REGISTERS(tuned_sha256, out, source, source));
  CHECK(KEEPS_REGISTERS(tuned_sha512, out, source, source));
#else
  extern any_function tuned_haraka;
  CHECK(KEEPS_REGISTERS(tuned_haraka, out));
#endif
  for (size_t i = 0; register_clobberers[i]; i++) {
    CHECK(!KEEPS_REGISTERS(register_clobberers[i], 0));
  }
}

int main(void) {
  for (fill_mode = RANDOM; fill_mode <= ALL_ZEROS; fill_mode++) {
    new_key();
    for (unsigned count = 1; count <= 3; count++) {
      CHECK(thash_agrees(count, false));
      CHECK(thash_agrees(count, true));
    }
    for (unsigned start = 0; start <= CHAIN_END; start++) {
      CHECK(chains_agree(start, 1 + start % 3));
    }
    for (uint32_t height = 1; height <= MAX_HEIGHT; height++) {
      CHECK(root_agrees(height));
    }
    CHECK(wots_agrees());
  }

  fill_mode = RANDOM;
  new_key();
  for (unsigned count = 1; count <= SPX_WOTS_LEN; count++) {
    CHECK(thash_agrees(count, false));
  }
  for (size_t size = 0; size <= MAX_MESSAGE; size++) {
    CHECK(digest_agrees(size));
  }
#if !defined(SPX_SHAKE) || defined(CKB_SPHINCS_LIMITED_USE)
  for (size_t size = 1; size <= MAX_DIGEST; size++) {
    CHECK(expansion_agrees(size));
  }
#endif
  check_registers();
  return 0;
}
