#include "ckb/args.h"

#include <ckb_consts.h>
#include <ckb_syscall_apis.h>
#include <string.h>

/* In a Script: the table header, code_hash, hash_type and the args' length. */
enum { ARGS_OFFSET = 16 + 32 + 1 + 4 };

lock_status lock_args_load(lock_args *args) {
  /* The node has checked the Script, whose last field is args. */
  uint64_t size = sizeof args->bytes;
  if (ckb_load_script(args->bytes, &size, ARGS_OFFSET) != CKB_SUCCESS) {
    return LOCK_ERROR_SYSCALL;
  }
  return size == sizeof args->bytes ? LOCK_OK : LOCK_ERROR_ARGS_SIZE;
}

lock_status lock_args_match(const lock_args *args, lock_hash *hash) {
  uint8_t digest[LOCK_HASH_SIZE];
  lock_hash_final(hash, digest);
  return memcmp(digest, args->bytes, sizeof digest) == 0
             ? LOCK_OK
             : LOCK_ERROR_KEY_MISMATCH;
}
