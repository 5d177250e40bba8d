/*
 * A lock with a rule of its own, which then has a released SPHINCS+ lock check
 * the signature. Its args and witness are exactly those of that lock.
 *
 * The build defines LOCK_CODE_HASH, the bytes of that lock's data hash, and
 * USE_SPAWN, which is 0 or 1.
 */
#include <ckb_consts.h>
#include <ckb_syscall_apis.h>

enum { BY_DATA_HASH = 0 };
/* Clear of the codes with which the SPHINCS+ locks exit. */
enum { RULE_BROKEN = 103, NOT_RUN = 104 };

/* Never take this from the witness, or the spender would choose the code. */
static const uint8_t code_hash[32] = {LOCK_CODE_HASH};

/* Your rule goes here. This one allows one of its cells in a transaction. */
static int keeps_the_rule(void) {
  uint64_t size = 0;
  return ckb_load_input(NULL, &size, 0, 1, CKB_SOURCE_GROUP_INPUT) ==
         CKB_INDEX_OUT_OF_BOUND;
}

/* The lock replaces this program, so the call returns only if it has failed. */
static int verify_by_exec(void) {
  ckb_exec_cell(code_hash, BY_DATA_HASH, 0, 0, 0, NULL);
  return NOT_RUN;
}

/* A spawn succeeds whatever the lock says. Its verdict is its exit code. */
static int verify_by_spawn(void) {
  uint64_t process = 0;
  const uint64_t no_files[] = {0};
  spawn_args_t arguments = {.process_id = &process, .inherited_fds = no_files};
  int8_t verdict = NOT_RUN;
  if (ckb_spawn_cell(code_hash, BY_DATA_HASH, 0, 0, &arguments) !=
          CKB_SUCCESS ||
      ckb_wait(process, &verdict) != CKB_SUCCESS) {
    return NOT_RUN;
  }
  return verdict;
}

int main(void) {
  if (!keeps_the_rule()) {
    return RULE_BROKEN;
  }
  return USE_SPAWN ? verify_by_spawn() : verify_by_exec();
}
