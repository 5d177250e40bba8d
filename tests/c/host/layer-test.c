/*
 * Tests the thin layer on the host. Signing under the sanitizers is slow, so
 * message || public key || signature come from layer-tool, on standard input.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ckb-sphincsplus.h"
#include "exact.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char *text, int line) {
  if (!holds) {
    (void)fprintf(stderr, "layer-test.c:%d: %s does not hold\n", line, text);
    exit(EXIT_FAILURE);
  }
}

static uint8_t *message;
static uint8_t *public_key;
static uint8_t *signature;

static bool accepts(size_t signature_size) {
  return ckb_sphincs.verify(public_key, message, signature, signature_size);
}

static bool accepts_flipped(uint8_t *byte, unsigned bit) {
  *byte ^= 1U << bit;
  bool accepted = accepts(ckb_sphincs.signature_size);
  *byte ^= 1U << bit;
  return accepted;
}

int main(void) {
  size_t key_size = ckb_sphincs.public_key_size;
  size_t size = ckb_sphincs.signature_size;
  message = read_exactly(CKB_SPHINCS_MESSAGE_SIZE);
  public_key = read_exactly(key_size);
  signature = read_exactly(size);

  CHECK(accepts(size));
  CHECK(!accepts(0));
  CHECK(!accepts(size - 1));
  CHECK(!accepts(size + 1));
  CHECK(!accepts(SIZE_MAX));

  CHECK(!accepts_flipped(&message[0], 0));
  CHECK(!accepts_flipped(&message[CKB_SPHINCS_MESSAGE_SIZE - 1], 7));
  CHECK(!accepts_flipped(&public_key[0], 0));
  CHECK(!accepts_flipped(&public_key[key_size - 1], 7));
  /* The randomizer, FORS, a middle layer and the top one. */
  CHECK(!accepts_flipped(&signature[0], 1));
  CHECK(!accepts_flipped(&signature[key_size], 2));
  CHECK(!accepts_flipped(&signature[size * 3 / 4], 3));
  CHECK(!accepts_flipped(&signature[size - 1], 4));

  /* FIPS 205 sets sign 00 00 || message, and the others the message itself. */
  uint8_t prefixed[2 + CKB_SPHINCS_MESSAGE_SIZE] = {0};
  memcpy(prefixed + 2, message, CKB_SPHINCS_MESSAGE_SIZE);
  CHECK(ckb_sphincs_verify_internal(public_key, prefixed, sizeof prefixed,
                                    signature, size) == CKB_SPHINCS_FIPS205);
  CHECK(ckb_sphincs_verify_internal(public_key, message,
                                    CKB_SPHINCS_MESSAGE_SIZE, signature,
                                    size) == !CKB_SPHINCS_FIPS205);
  return EXIT_SUCCESS;
}
