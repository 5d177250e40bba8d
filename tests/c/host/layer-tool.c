/*
 * The thin layer's host build as a filter on raw bytes, through which the Rust
 * tests reach upstream.
 *
 *   keygen                   seed -> secret key
 *   sign                     seed || message || randomness, if any
 *                              -> message || public key || signature
 *   verify MESSAGE_SIZE SIGNATURE_SIZE
 *                            public key || message || signature -> lines: the
 *                            verdict, then how often thash got 1, 2, ... nodes
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ckb-sphincsplus.h"
#include "exact.h"
#include "thash.h"

/* The linker's --wrap sends upstream's calls of thash through this file. */
extern __typeof__(thash) real_thash __asm__("__real_thash");
extern __typeof__(thash) counting_thash __asm__("__wrap_thash");

static size_t calls[SPX_WOTS_LEN + 1];

void counting_thash(unsigned char *out, const unsigned char *in,
                    unsigned int inblocks, const spx_ctx *ctx,
                    uint32_t addr[8]) {
  calls[inblocks]++;
  real_thash(out, in, inblocks, ctx, addr);
}

static uint8_t *public_key;
static uint8_t *secret_key;
static uint8_t *message;
static uint8_t *signature;

static void write_all(const uint8_t *bytes, size_t size) {
  if (fwrite(bytes, 1, size, stdout) != size) {
    abort();
  }
}

static void keygen(void) {
  uint8_t *seed = read_exactly(3 * (size_t)SPX_N);
  public_key = allocate(ckb_sphincs.public_key_size);
  secret_key = allocate(2 * ckb_sphincs.public_key_size);
  ckb_sphincs_keygen(public_key, secret_key, seed);
  free(seed);
}

static void sign(void) {
  keygen();
  message = read_exactly(CKB_SPHINCS_MESSAGE_SIZE);
  uint8_t randomness[SPX_N];
  bool hedged = fread(randomness, sizeof randomness, 1, stdin) == 1;
  signature = allocate(ckb_sphincs.signature_size);
  ckb_sphincs_sign(signature, secret_key, message, hedged ? randomness : NULL);
  write_all(message, CKB_SPHINCS_MESSAGE_SIZE);
  write_all(public_key, ckb_sphincs.public_key_size);
  write_all(signature, ckb_sphincs.signature_size);
}

static void verify(size_t message_size, size_t signature_size) {
  public_key = read_exactly(ckb_sphincs.public_key_size);
  message = read_exactly(message_size);
  signature = read_exactly(signature_size);
  printf("%d\n", ckb_sphincs_verify_internal(public_key, message, message_size,
                                             signature, signature_size));
  for (size_t nodes = 1; nodes <= SPX_WOTS_LEN; nodes++) {
    printf("%zu\n", calls[nodes]);
  }
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "keygen") == 0) {
    keygen();
    write_all(secret_key, 2 * ckb_sphincs.public_key_size);
  } else if (argc == 2 && strcmp(argv[1], "sign") == 0) {
    sign();
  } else if (argc == 4 && strcmp(argv[1], "verify") == 0) {
    verify(strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10));
  } else {
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
