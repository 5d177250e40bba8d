/*
 * The Haraka sets, in place of upstream's haraka.c. F is a kernel from
 * gen/haraka.py, which also explains the order of rows and the tables.
 *
 * The round keys are global, so the context that counts is the one that went
 * through tuned_prepare last.
 */
#include "haraka.h"

#include <string.h>

#include "words.h"

enum { STATE_WORDS = 8, RATE_WORDS = 4, KEY_WORDS = 80 };
enum { STATE_BYTES = 8 * STATE_WORDS, RATE_BYTES = 8 * RATE_WORDS };

void tuned_haraka(void *state);
extern const uint32_t tuned_haraka_row_tables[4][256];
extern const uint64_t tuned_haraka_standard_keys[KEY_WORDS];

/* What the kernels read: 1 MiB that is filled at run time. */
uint64_t tuned_haraka_even_rows[256][256];
uint64_t tuned_haraka_odd_rows[256][256];
uint64_t tuned_haraka_keys[KEY_WORDS];

TUNED_INLINE void permute(void *state) { tuned_haraka(state); }

/* Swaps rows 1 and 2 in both columns. */
TUNED_INLINE uint64_t reorder(uint64_t word) {
  uint64_t difference = (word ^ word >> 8) & 0x0000ff000000ff00;
  return word ^ difference ^ difference << 8;
}

#include "sponge.h"

/* Two rows' columns side by side. A batch of `low` stays in registers. */
static void fill_table(uint64_t table[256][256], const uint32_t low[256],
                       const uint32_t high[256]) {
  enum { BATCH = 16 };
  for (size_t first = 0; first < 256; first += BATCH) {
    uint64_t batch[BATCH];
    TUNED_UNROLL
    for (size_t i = 0; i < BATCH; i++) {
      batch[i] = low[first + i];
    }
    for (size_t row = 0; row < 256; row++) {
      uint64_t upper = (uint64_t)high[row] << 32;
      TUNED_UNROLL
      for (size_t i = 0; i < BATCH; i++) {
        table[row][first + i] = upper | batch[i];
      }
    }
  }
}

/* The kernels want columns 0 and 2 of a key in one word, then 1 and 3. */
static void set_keys(const uint64_t keys[KEY_WORDS]) {
  for (size_t i = 0; i < KEY_WORDS; i += 2) {
    uint64_t front = reorder(keys[i]);
    uint64_t back = reorder(keys[i + 1]);
    tuned_haraka_keys[i] = (uint32_t)front | back << 32;
    tuned_haraka_keys[i + 1] = front >> 32 | back >> 32 << 32;
  }
}

/* The round keys are HarakaS(PK.seed) under the standard ones. */
void tuned_prepare(spx_ctx *context) {
  const uint32_t(*rows)[256] = tuned_haraka_row_tables;
  fill_table(tuned_haraka_even_rows, rows[0], rows[2]);
  fill_table(tuned_haraka_odd_rows, rows[1], rows[3]);
  set_keys(tuned_haraka_standard_keys);

  uint64_t state[STATE_WORDS];
  uint64_t keys[KEY_WORDS];
  sponge hash = sponge_start(state);
  sponge_absorb_all(&hash, context->pub_seed, NODE_WORDS);
  sponge_pad(&hash);
  for (size_t i = 0; i < KEY_WORDS; i++) {
    keys[i] = reorder(sponge_squeeze(&hash));
  }
  set_keys(keys);
}

TUNED_INLINE sponge absorb_address(uint64_t state[STATE_WORDS],
                                   const uint32_t address[8]) {
  sponge prefix = sponge_start(state);
  sponge_absorb_all(&prefix, address, ADDRESS_WORDS);
  return prefix;
}

/* H = HarakaS(ADRS || left || right) */
void tuned_node(uint8_t *out, const uint8_t *left, const uint8_t *right,
                const spx_ctx *context, const uint32_t address[8]) {
  (void)context;
  uint64_t state[STATE_WORDS];
  uint64_t mask_state[STATE_WORDS];
  tweakable hash = tweakable_start(absorb_address(state, address), mask_state);
  tweakable_add(&hash, left);
  tweakable_add(&hash, right);
  tweakable_finish(&hash, out);
}

/* T = HarakaS(ADRS || M) */
void tuned_compress(uint8_t *out, const uint8_t *in, size_t count,
                    const spx_ctx *context, const uint32_t address[8]) {
  (void)context;
  uint64_t state[STATE_WORDS];
  sponge_compress(out, absorb_address(state, address), in, count);
}

/*
 * HarakaS on bytes, for upstream's hash_message. Its 65 bytes hold the state,
 * then how much of the rate has been used.
 */

/* Where reorder puts the byte at `index`. */
static size_t place_of(size_t index) {
  return (index & ~(size_t)3) | (index & 1) << 1 | (index & 2) >> 1;
}

static uint8_t *next_byte(uint8_t *s_inc) {
  if (s_inc[STATE_BYTES] == RATE_BYTES) {
    permute(s_inc);
    s_inc[STATE_BYTES] = 0;
  }
  return &s_inc[place_of(s_inc[STATE_BYTES]++)];
}

void haraka_S_inc_init(uint8_t *s_inc) { memset(s_inc, 0, STATE_BYTES + 1); }

void haraka_S_inc_absorb(uint8_t *s_inc, const uint8_t *m, size_t mlen,
                         const spx_ctx *ctx) {
  (void)ctx;
  for (size_t i = 0; i < mlen; i++) {
    *next_byte(s_inc) ^= m[i];
  }
}

void haraka_S_inc_finalize(uint8_t *s_inc) {
  *next_byte(s_inc) ^= FIRST_PAD_BYTE;
  s_inc[RATE_BYTES - 1] ^= LAST_PAD_BYTE;
  s_inc[STATE_BYTES] = RATE_BYTES;
}

void haraka_S_inc_squeeze(uint8_t *out, size_t outlen, uint8_t *s_inc,
                          const spx_ctx *ctx) {
  (void)ctx;
  for (size_t i = 0; i < outlen; i++) {
    out[i] = *next_byte(s_inc);
  }
}
