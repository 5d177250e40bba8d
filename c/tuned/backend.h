/*
 * The contract of the tuned back end. seams.c builds the upstream functions
 * that it replaces from these operations. Each hash family supplies them, in
 * its file here or as a kernel from gen/.
 *
 * They give the bytes that upstream's thash gives, and only verify: they branch
 * on their input and index by it, so they must never see a secret. They run in
 * CKB-VM alone. Pointers need no alignment, and `out` may equal an input.
 */
#ifndef TUNED_BACKEND_H
#define TUNED_BACKEND_H

#include <stddef.h>
#include <stdint.h>

#include "context.h"
#include "params.h"

/* The limited-use sets have tuned_path, and the others tuned_node. */
#ifdef CKB_SPHINCS_LIMITED_USE
_Static_assert(SPX_WOTS_W == 4, "their kernels end a chain at position 3");
#else
_Static_assert(SPX_WOTS_W == 16, "the kernels end a chain at position 15");
#endif
_Static_assert(SPX_FORS_TREES <= SPX_WOTS_LEN, "a WOTS key is the longest");

/*
 * The build defines TUNED_ROBUST as 0 or 1, and TUNED_PREFIX as, for example,
 * tuned_shake_128_simple. Sets with the same prefix can share this code.
 */
#define TUNED_PASTE(prefix, name) prefix##_##name
#define TUNED_NAME(prefix, name) TUNED_PASTE(prefix, name)
#define tuned_prepare TUNED_NAME(TUNED_PREFIX, prepare)
#define tuned_chains TUNED_NAME(TUNED_PREFIX, chains)
#define tuned_node TUNED_NAME(TUNED_PREFIX, node)
#define tuned_path TUNED_NAME(TUNED_PREFIX, path)
#define tuned_compress TUNED_NAME(TUNED_PREFIX, compress)

/* Given pub_seed, does what the others need done once for each key. */
void tuned_prepare(spx_ctx *context);

/*
 * F: takes each of `count` nodes from position starts[i] to the end of its
 * chain. The step from position j of chain i hashes under `address` with i
 * XORed into its chain byte and j into its hash byte.
 * Requires 1 <= count <= 256 and starts[i] < SPX_WOTS_W.
 */
void tuned_chains(uint8_t *out, const uint8_t *in, const spx_ctx *context,
                  const uint32_t address[8], const unsigned *starts,
                  size_t count);

/* H: the parent of two nodes. */
void tuned_node(uint8_t *out, const uint8_t *left, const uint8_t *right,
                const spx_ctx *context, const uint32_t address[8]);

/*
 * H up a tree: replaces `node`, the leaf numbered `index`, with its ancestor at
 * `height`. The step to height j = 1, 2, ... takes the next of `siblings`, as
 * the left child if bit j - 1 of `index` is set. It hashes under `address` with
 * j for its height byte and index >> j for its four bytes of tree index.
 * Requires 1 <= height <= 32 and index < 2^32.
 */
void tuned_path(uint8_t *node, const uint8_t *siblings, const spx_ctx *context,
                const uint32_t address[8], size_t index, size_t height);

/* T: one node from `count` of them. Requires 2 <= count <= SPX_WOTS_LEN. */
void tuned_compress(uint8_t *out, const uint8_t *in, size_t count,
                    const spx_ctx *context, const uint32_t address[8]);

#endif
