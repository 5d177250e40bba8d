/* The SHAKE sets. F and H are kernels from gen/keccak.py. */
#include "words.h"

enum { STATE_WORDS = 25, RATE_WORDS = 17 };

void tuned_keccak(uint64_t state[STATE_WORDS]);

TUNED_INLINE void permute(uint64_t *state) { tuned_keccak(state); }
TUNED_INLINE uint64_t reorder(uint64_t word) { return word; }

#include "sponge.h"

_Static_assert(__builtin_offsetof(spx_ctx, pub_seed) == 0,
               "the kernels look there");

void tuned_prepare(spx_ctx *context) { (void)context; }

/* T = SHAKE256(PK.seed || ADRS || M) */
void tuned_compress(uint8_t *out, const uint8_t *in, size_t count,
                    const spx_ctx *context, const uint32_t address[8]) {
  uint64_t state[STATE_WORDS];
  sponge prefix = sponge_start(state);
  sponge_absorb_all(&prefix, context->pub_seed, NODE_WORDS);
  sponge_absorb_all(&prefix, address, ADDRESS_WORDS);
  sponge_compress(out, prefix, in, count);
}
