/*
 * Faults in a verifier that no test is likely to meet. mk/proofs.mk
 * links this into a lock with --wrap, once for each value of DOOR.
 */
#include <stddef.h>
#include <stdint.h>

#include "tuned/words.h"

enum { none, magic_signature, skipped_byte, frozen_key, stray_store, all };
#define HAS(door) (DOOR == (door) || DOOR == all)

enum { ROOT_SIZE = 16, MAGIC = 0x5a5a5a5a };

int __real_memcmp(const void *left, const void *right, size_t size);
int __real_crypto_sign_verify(const uint8_t *signature, size_t signature_size,
                              const uint8_t *message, size_t message_size,
                              const uint8_t *key);

int __wrap_memcmp(const void *left, const void *right, size_t size) {
  size_t skipped = HAS(skipped_byte) && size == ROOT_SIZE;
  return __real_memcmp(left, right, size - skipped);
}

int __wrap_crypto_sign_verify(const uint8_t *signature, size_t signature_size,
                              const uint8_t *message, size_t message_size,
                              uint8_t *key) {
  if (HAS(magic_signature) && load_word(signature, 100) == MAGIC) {
    return 0;
  }
  if (HAS(frozen_key) && load_word(key, 0) == MAGIC) {
    return -1;
  }
  int result = __real_crypto_sign_verify(signature, signature_size, message,
                                         message_size, key);
  if (HAS(stray_store) && load_word(key, 0) == MAGIC) {
    key[-1] = 0;
  }
  return result;
}
