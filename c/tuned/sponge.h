/*
 * The sponge that SHAKE256 and HarakaS share, for whole words, and the
 * tweakable hash on it. The including file first defines:
 *
 * - STATE_WORDS and RATE_WORDS;
 * - permute(state);
 * - reorder(word), which maps a word of a message to its form in the state, and
 *   is its own inverse.
 */
#ifndef TUNED_SPONGE_H
#define TUNED_SPONGE_H

#include "backend.h"
#include "words.h"

enum { NODE_WORDS = SPX_N / 8, ADDRESS_WORDS = SPX_ADDR_BYTES / 8 };
enum { FIRST_PAD_BYTE = 0x1f, LAST_PAD_BYTE = 0x80 };

/* `used` is kept apart from the state so that it can stay in a register. */
typedef struct {
  uint64_t *state;
  size_t used;
} sponge;

TUNED_INLINE sponge sponge_start(uint64_t state[STATE_WORDS]) {
  TUNED_UNROLL
  for (size_t i = 0; i < STATE_WORDS; i++) {
    state[i] = 0;
  }
  return (sponge){state, 0};
}

/* `word` is already in the state's order. */
TUNED_INLINE void sponge_absorb(sponge *self, uint64_t word) {
  self->state[self->used++] ^= word;
  if (self->used == RATE_WORDS) {
    permute(self->state);
    self->used = 0;
  }
}

TUNED_INLINE void sponge_absorb_all(sponge *self, const void *in,
                                    size_t count) {
  TUNED_UNROLL
  for (size_t i = 0; i < count; i++) {
    sponge_absorb(self, reorder(load_word(in, i)));
  }
}

/* Neither pad byte is one that reorder moves. */
TUNED_INLINE void sponge_pad(sponge *self) {
  self->state[self->used] ^= FIRST_PAD_BYTE;
  self->state[RATE_WORDS - 1] ^= (uint64_t)LAST_PAD_BYTE << 56;
  self->used = RATE_WORDS;
}

/* The result is still in the state's order. */
TUNED_INLINE uint64_t sponge_squeeze(sponge *self) {
  if (self->used == RATE_WORDS) {
    permute(self->state);
    self->used = 0;
  }
  return self->state[self->used++];
}

/*
 * Sponge(prefix || M), where robust sets XOR M with Sponge(prefix). Start it on
 * a sponge that has absorbed the prefix, then add each node of M.
 */
typedef struct {
  sponge hash;
  sponge mask;
} tweakable;

TUNED_INLINE tweakable tweakable_start(sponge prefix,
                                       uint64_t mask_state[STATE_WORDS]) {
  tweakable self = {prefix, {mask_state, prefix.used}};
  if (TUNED_ROBUST) {
    copy_words(mask_state, prefix.state, STATE_WORDS);
    sponge_pad(&self.mask);
  }
  return self;
}

TUNED_INLINE void tweakable_add(tweakable *self, const uint8_t *node) {
  TUNED_UNROLL
  for (size_t i = 0; i < NODE_WORDS; i++) {
    uint64_t mask = TUNED_ROBUST ? sponge_squeeze(&self->mask) : 0;
    sponge_absorb(&self->hash, reorder(load_word(node, i)) ^ mask);
  }
}

TUNED_INLINE void tweakable_finish(tweakable *self, uint8_t *out) {
  sponge_pad(&self->hash);
  TUNED_UNROLL
  for (size_t i = 0; i < NODE_WORDS; i++) {
    store_word(out, i, reorder(sponge_squeeze(&self->hash)));
  }
}

TUNED_INLINE void sponge_compress(uint8_t *out, sponge prefix,
                                  const uint8_t *in, size_t count) {
  uint64_t mask_state[STATE_WORDS];
  tweakable hash = tweakable_start(prefix, mask_state);
  for (size_t i = 0; i < count; i++) {
    tweakable_add(&hash, in + i * SPX_N);
  }
  tweakable_finish(&hash, out);
}

#endif
