/*
 * The thin layer: one SPHINCS+ parameter set on the unmodified upstream code.
 * The set is chosen when ckb-sphincsplus.c is compiled, so callers are the same
 * for every set. It knows nothing of CKB but the size of a signing message.
 */
#ifndef CKB_SPHINCSPLUS_H
#define CKB_SPHINCSPLUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  CKB_SPHINCS_MESSAGE_SIZE = 32,
  CKB_SPHINCS_MAX_PUBLIC_KEY_SIZE = 64,
  CKB_SPHINCS_MAX_SIGNATURE_SIZE = 49856,
};

/* The linked set as one symbol, which a lock with several sets renames. */
typedef struct {
  size_t public_key_size;
  size_t signature_size;
  bool (*verify)(const uint8_t *public_key, const uint8_t *message,
                 const uint8_t *signature, size_t signature_size);
} ckb_sphincs_scheme;

extern const ckb_sphincs_scheme ckb_sphincs;

/*
 * True if `signature` signs the CKB_SPHINCS_MESSAGE_SIZE bytes of `message`.
 * FIPS 205 sets use pure mode with an empty context. `public_key` holds
 * public_key_size bytes; a signature of the wrong size is not read.
 */
bool ckb_sphincs_verify(const uint8_t *public_key, const uint8_t *message,
                        const uint8_t *signature, size_t signature_size);

/* The same with no context prefix and any length: slh_verify_internal. */
bool ckb_sphincs_verify_internal(const uint8_t *public_key,
                                 const uint8_t *message, size_t message_size,
                                 const uint8_t *signature,
                                 size_t signature_size);

#ifndef CKB_VM
/*
 * With n = public_key_size / 2, derives 2n bytes of `public_key` and 4n of
 * `secret_key` from `seed`: 3n bytes from a secure random source.
 */
void ckb_sphincs_keygen(uint8_t *public_key, uint8_t *secret_key,
                        const uint8_t *seed);

/*
 * Writes signature_size bytes that ckb_sphincs_verify accepts. `randomness` is
 * n fresh random bytes, or NULL for the deterministic signature.
 */
void ckb_sphincs_sign(uint8_t *signature, const uint8_t *secret_key,
                      const uint8_t *message, const uint8_t *randomness);
#endif

#endif
