/* The upstream functions that the tuned back end replaces. */
#include "backend.h"
#include "hash.h"
#include "thash.h"
#include "utils.h"
#include "words.h"
#include "wots.h"

enum { LAST_STEP = SPX_WOTS_W - 2 };

static void set_byte(uint32_t address[8], size_t offset, uint32_t value) {
  ((uint8_t *)address)[offset] = (uint8_t)value;
}

void initialize_hash_function(spx_ctx *ctx) { tuned_prepare(ctx); }

void thash(unsigned char *out, const unsigned char *in, unsigned int inblocks,
           const spx_ctx *ctx, uint32_t addr[8]) {
  if (inblocks > 1) {
    tuned_compress(out, in, inblocks, ctx, addr);
    return;
  }
  /* A lone F is a chain's last step, with that position cancelled out. */
  const unsigned start = LAST_STEP;
  uint32_t address[8];
  copy_words(address, addr, 4);
  ((uint8_t *)address)[SPX_OFFSET_HASH_ADDR] ^= LAST_STEP;
  tuned_chains(out, in, ctx, address, &start, 1);
}

void wots_pk_from_sig(unsigned char *pk, const unsigned char *sig,
                      const unsigned char *msg, const spx_ctx *ctx,
                      uint32_t addr[8]) {
  unsigned starts[SPX_WOTS_LEN];
  chain_lengths(starts, msg);
  set_byte(addr, SPX_OFFSET_CHAIN_ADDR, 0);
  set_byte(addr, SPX_OFFSET_HASH_ADDR, 0);
  tuned_chains(pk, sig, ctx, addr, starts, SPX_WOTS_LEN);
}

#ifdef CKB_SPHINCS_LIMITED_USE
/*
 * Upstream shifts the two numbers apart, and then adds them. Adding first gives
 * the same, since its callers' idx_offset is a multiple of 2^tree_height.
 */
void compute_root(unsigned char *root, const unsigned char *leaf,
                  uint32_t leaf_idx, uint32_t idx_offset,
                  const unsigned char *auth_path, uint32_t tree_height,
                  const spx_ctx *ctx, uint32_t addr[8]) {
  copy_words(root, leaf, SPX_N / 8);
  tuned_path(root, auth_path, ctx, addr, leaf_idx + idx_offset, tree_height);
}
#else
void compute_root(unsigned char *root, const unsigned char *leaf,
                  uint32_t leaf_idx, uint32_t idx_offset,
                  const unsigned char *auth_path, uint32_t tree_height,
                  const spx_ctx *ctx, uint32_t addr[8]) {
  const uint8_t *node = leaf;
  for (uint32_t height = 1; height <= tree_height; height++) {
    const uint8_t *left = leaf_idx & 1 ? auth_path : node;
    const uint8_t *right = leaf_idx & 1 ? node : auth_path;
    leaf_idx >>= 1;
    idx_offset >>= 1;
    uint32_t index = leaf_idx + idx_offset;
    set_byte(addr, SPX_OFFSET_TREE_HGT, height);
    TUNED_UNROLL
    for (size_t i = 0; i < 4; i++) {
      set_byte(addr, SPX_OFFSET_TREE_INDEX + i, index >> (24 - 8 * i));
    }
    tuned_node(root, left, right, ctx, addr);
    node = root;
    auth_path += SPX_N;
  }
}
#endif
