/* Stands between one set's thin layer and upstream's crypto_sign_verify. */
#include "api.h"
#include "fuzz.h"

int spied_verify(const uint8_t *signature, size_t signature_size,
                 const uint8_t *message, size_t message_size,
                 const uint8_t *key) {
  verdict assumed = observe(&(claim){SET_NAME,
                                     {key, SPX_PK_BYTES},
                                     {message, message_size},
                                     {signature, signature_size}});
  if (assumed != ASK_UPSTREAM) {
    return assumed == ASSUME_GOOD ? 0 : -1;
  }
  return crypto_sign_verify(signature, signature_size, message, message_size,
                            key);
}
