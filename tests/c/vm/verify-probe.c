/*
 * Verification alone, in CKB-VM. Witnesses 0, 1 and 2 are the public key, a
 * message of any length and the signature. It prints the cycles that the call
 * took, in hexadecimal, and exits with 0 for a good signature and 1 otherwise.
 */
#include <ckb_consts.h>
#include <ckb_syscall_apis.h>

#include "ckb-sphincsplus.h"

enum { KEY, MESSAGE, SIGNATURE, PARTS };
enum { MAX_SIZE = 65536, BAD_INPUT = 2 };

static uint8_t parts[PARTS][MAX_SIZE];

static void print_hex(uint64_t number) {
  char text[17] = {0};
  for (size_t i = 16; i-- > 0; number >>= 4) {
    text[i] = "0123456789abcdef"[number & 15];
  }
  ckb_debug(text);
}

int main(void) {
  uint64_t sizes[PARTS];
  for (size_t i = 0; i < PARTS; i++) {
    sizes[i] = MAX_SIZE;
    if (ckb_load_witness(parts[i], &sizes[i], 0, i, CKB_SOURCE_INPUT) ||
        sizes[i] > MAX_SIZE) {
      return BAD_INPUT;
    }
  }
  uint64_t before = ckb_current_cycles();
  bool good =
      ckb_sphincs_verify_internal(parts[KEY], parts[MESSAGE], sizes[MESSAGE],
                                  parts[SIGNATURE], sizes[SIGNATURE]);
  print_hex(ckb_current_cycles() - before);
  return good ? 0 : 1;
}
