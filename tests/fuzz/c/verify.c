/*
 * The thin layer's verify, on all 50 sets: it accepts the seeds and no other
 * input. An input is a set's number || message || public key || signature.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

verdict observe(const claim *checked) {
  (void)checked;
  return ASK_UPSTREAM;
}

/* Inside the input, ASan would not see a read past the end of a part. */
static uint8_t *copy_of(bytes part) {
  return memcpy(malloc(part.size), part.data, part.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bytes rest = {data, size};
  uint8_t number = take_byte(&rest);
  const ckb_sphincs_scheme *scheme = set_by_number(number).scheme;
  if (number >= SET_COUNT ||
      rest.size <= CKB_SPHINCS_MESSAGE_SIZE + scheme->public_key_size) {
    return 0;
  }
  uint8_t *message = copy_of(take(&rest, CKB_SPHINCS_MESSAGE_SIZE));
  uint8_t *key = copy_of(take(&rest, scheme->public_key_size));
  uint8_t *signature = copy_of(rest);
  bool accepted = scheme->verify(key, message, signature, rest.size);
  free(message);
  free(key);
  free(signature);

  REQUIRE(accepted == is_genuine_input((bytes){data, size}));
  return 0;
}
