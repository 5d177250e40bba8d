/*
 * Upstream implements round 3.1. FIPS 205 (CKB_SPHINCS_FIPS205 = 1) differs in
 * two things, both handled here: a prefix on the message, and the order in
 * which FORS reads bits from the digest.
 *
 * The build points two of the calls in upstream's sign.c at this file:
 * hash_message and randombytes.
 */
#include "ckb-sphincsplus.h"

#include <string.h>

#include "api.h"
#include "hash.h"

_Static_assert(SPX_PK_BYTES <= CKB_SPHINCS_MAX_PUBLIC_KEY_SIZE, "key size");
_Static_assert(SPX_BYTES <= CKB_SPHINCS_MAX_SIGNATURE_SIZE, "signature size");

/* Two zero bytes: pure mode, and the length of the empty context. */
enum { PREFIX_SIZE = CKB_SPHINCS_FIPS205 ? 2 : 0 };

typedef struct {
  uint8_t bytes[PREFIX_SIZE + CKB_SPHINCS_MESSAGE_SIZE];
} prefixed_message;

static prefixed_message prefix(const uint8_t *message) {
  prefixed_message prefixed = {{0}};
  memcpy(prefixed.bytes + PREFIX_SIZE, message, CKB_SPHINCS_MESSAGE_SIZE);
  return prefixed;
}

/*
 * FIPS 205 reads bytes and indices from their top bit, upstream from their
 * bottom bit. Afterwards upstream finds the indices that FIPS 205 would.
 */
static void repack_fors_indices(uint8_t *digest) {
  uint8_t repacked[SPX_FORS_MSG_BYTES] = {0};
  size_t from = 0;
  for (size_t tree = 0; tree < SPX_FORS_TREES; tree++) {
    for (size_t place = SPX_FORS_HEIGHT; place-- > 0; from++) {
      size_t to = tree * SPX_FORS_HEIGHT + place;
      unsigned bit = (digest[from / 8] >> (7 - from % 8)) & 1U;
      repacked[to / 8] |= (uint8_t)(bit << (to % 8));
    }
  }
  memcpy(digest, repacked, sizeof repacked);
}

void ckb_sphincs_hash_message(uint8_t *digest, uint64_t *tree, uint32_t *leaf,
                              const uint8_t *randomizer,
                              const uint8_t *public_key, const uint8_t *message,
                              unsigned long long message_size,
                              const spx_ctx *context) {
  hash_message(digest, tree, leaf, randomizer, public_key, message,
               message_size, context);
  if (CKB_SPHINCS_FIPS205) {
    repack_fors_indices(digest);
  }
}

bool ckb_sphincs_verify_internal(const uint8_t *public_key,
                                 const uint8_t *message, size_t message_size,
                                 const uint8_t *signature,
                                 size_t signature_size) {
  return crypto_sign_verify(signature, signature_size, message, message_size,
                            public_key) == 0;
}

bool ckb_sphincs_verify(const uint8_t *public_key, const uint8_t *message,
                        const uint8_t *signature, size_t signature_size) {
  prefixed_message prefixed = prefix(message);
  return ckb_sphincs_verify_internal(public_key, prefixed.bytes,
                                     sizeof prefixed.bytes, signature,
                                     signature_size);
}

const ckb_sphincs_scheme ckb_sphincs = {
    .public_key_size = SPX_PK_BYTES,
    .signature_size = SPX_BYTES,
    .verify = ckb_sphincs_verify,
};

#ifndef CKB_VM
/* Upstream's signer takes no randomness as an argument; it asks for it. */
static _Thread_local const uint8_t *pending_randomness;

void ckb_sphincs_randombytes(uint8_t *out, unsigned long long size) {
  memcpy(out, pending_randomness, size);
}

void ckb_sphincs_keygen(uint8_t *public_key, uint8_t *secret_key,
                        const uint8_t *seed) {
  crypto_sign_seed_keypair(public_key, secret_key, seed);
}

void ckb_sphincs_sign(uint8_t *signature, const uint8_t *secret_key,
                      const uint8_t *message, const uint8_t *randomness) {
  const uint8_t *public_seed = secret_key + 2 * (size_t)SPX_N;
  prefixed_message prefixed = prefix(message);
  size_t signature_size = 0;
  pending_randomness = randomness ? randomness : public_seed;
  crypto_sign_signature(signature, &signature_size, prefixed.bytes,
                        sizeof prefixed.bytes, secret_key);
  pending_randomness = NULL;
}
#endif
