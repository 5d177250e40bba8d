/*
 * Passes if an input of the transaction is under the lock whose hash is in its
 * args. It works as a lock and as a type script.
 *
 * args  The hash of a SPHINCS+ lock script, exactly 32 bytes.
 */
#include <ckb_consts.h>
#include <ckb_syscall_apis.h>
#include <string.h>

enum { HASH_SIZE = 32 };
/* In a Script: the table header, code_hash, hash_type and the args' length. */
enum { ARGS_OFFSET = 16 + 32 + 1 + 4 };
enum { BAD_ARGS = 101, NO_OWNER = 102 };

int main(void) {
  uint8_t owner[HASH_SIZE];
  uint64_t size = sizeof owner;
  if (ckb_load_script(owner, &size, ARGS_OFFSET) != CKB_SUCCESS ||
      size != sizeof owner) {
    return BAD_ARGS;
  }

  /* Only inputs count. No lock runs for an output or a cell dep. */
  for (size_t index = 0;; index++) {
    uint8_t lock[HASH_SIZE];
    size = sizeof lock;
    if (ckb_load_cell_by_field(lock, &size, 0, index, CKB_SOURCE_INPUT,
                               CKB_CELL_FIELD_LOCK_HASH) != CKB_SUCCESS) {
      return NO_OWNER;
    }
    if (memcmp(lock, owner, sizeof lock) == 0) {
      return 0;
    }
  }
}
