/*
 * What upstream lacks for the limited-use sets, on both back ends. It was
 * written for several layers of trees, each with at most 2^16 leaves. These
 * sets have one tree of 2^22.
 *
 * The build makes the first two functions replace upstream's, and points the
 * call of hash_message in upstream's sign.c at the third.
 */
#include <string.h>

#include "params.h"

/* After params.h, which defines what these need. */
#include "address.h"
#include "hash.h"
#include "utils.h"

/* FIPS 205 gives a key pair's number four bytes. Upstream has the last two. */
enum { KEY_PAIR_SIZE = 4, KEY_PAIR = SPX_OFFSET_KP_ADDR1 + 1 - KEY_PAIR_SIZE };
enum { FORS_INDEX_SIZE = 3 };

_Static_assert(SPX_D == 1 && SPX_BYTES == 3856, "a limited-use set");
_Static_assert(SPX_FORS_HEIGHT == 8 * FORS_INDEX_SIZE, "whole bytes");

void set_keypair_addr(uint32_t addr[8], uint32_t keypair) {
  u32_to_bytes((uint8_t *)addr + KEY_PAIR, keypair);
}

void copy_keypair_addr(uint32_t out[8], const uint32_t in[8]) {
  copy_subtree_addr(out, in);
  memcpy((uint8_t *)out + KEY_PAIR, (const uint8_t *)in + KEY_PAIR,
         KEY_PAIR_SIZE);
}

/* FIPS 205 reads an index as big endian, and upstream as little endian. */
static void reverse_fors_indices(uint8_t *digest) {
  for (size_t at = 0; at < (size_t)SPX_FORS_MSG_BYTES; at += FORS_INDEX_SIZE) {
    uint8_t first = digest[at];
    digest[at] = digest[at + FORS_INDEX_SIZE - 1];
    digest[at + FORS_INDEX_SIZE - 1] = first;
  }
}

/*
 * The digest is 18 bytes of FORS indices, no tree number, and 3 bytes whose low
 * 22 bits number the leaf.
 *
 * For a tree number of no bits, upstream's hash_message would shift by 64,
 * which C leaves undefined. So it is compiled for two layers. It then reads
 * those 22 bits as the tree's number, and a leaf's from 3 more bytes. Asking
 * MGF1 or SHAKE for more bytes does not change the first 21.
 */
void ckb_sphincs_limited_use_hash_message(
    uint8_t *digest, uint64_t *tree, uint32_t *leaf, const uint8_t *randomizer,
    const uint8_t *public_key, const uint8_t *message,
    unsigned long long message_size, const spx_ctx *context) {
  uint64_t leaf_as_tree = 0;
  uint32_t past_the_digest = 0;
  hash_message(digest, &leaf_as_tree, &past_the_digest, randomizer, public_key,
               message, message_size, context);
  reverse_fors_indices(digest);
  *tree = 0;
  *leaf = (uint32_t)leaf_as_tree;
}
