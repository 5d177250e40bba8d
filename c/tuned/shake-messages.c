/*
 * SHAKE256 on bytes, in place of upstream's fips202.c, whose permutation takes
 * three times the cycles. It serves upstream's hash_message in the limited-use
 * sets. A state is Keccak's, then how many bytes of this block it has absorbed.
 */
#include <string.h>

#include "fips202.h"
#include "words.h"

enum { STATE_WORDS = 25, USED = STATE_WORDS };
enum { FIRST_PAD_BYTE = 0x1f, LAST_PAD_BYTE = 0x80 };

void tuned_keccak(uint64_t state[STATE_WORDS]);

void shake256_inc_init(uint64_t *s_inc) {
  TUNED_UNROLL
  for (size_t i = 0; i <= USED; i++) {
    s_inc[i] = 0;
  }
}

void shake256_inc_absorb(uint64_t *s_inc, const uint8_t *input, size_t inlen) {
  uint8_t *block = (uint8_t *)s_inc;
  size_t used = s_inc[USED];
  for (size_t done = 0; done < inlen;) {
    if (used % 8 == 0 && inlen - done >= 8) {
      s_inc[used / 8] ^= load_word(input + done, 0);
      used += 8;
      done += 8;
    } else {
      block[used++] ^= input[done++];
    }
    if (used == SHAKE256_RATE) {
      tuned_keccak(s_inc);
      used = 0;
    }
  }
  s_inc[USED] = used;
}

void shake256_inc_finalize(uint64_t *s_inc) {
  uint8_t *block = (uint8_t *)s_inc;
  block[s_inc[USED]] ^= FIRST_PAD_BYTE;
  block[SHAKE256_RATE - 1] ^= LAST_PAD_BYTE;
}

/* hash_message squeezes once, and less than a block. */
void shake256_inc_squeeze(uint8_t *output, size_t outlen, uint64_t *s_inc) {
  tuned_keccak(s_inc);
  memcpy(output, s_inc, outlen);
}
