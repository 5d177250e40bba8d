/*
 * A whole lock over mock syscalls. It must give the model's exit code, and ask
 * upstream about exactly the model's keys, message and signatures.
 *
 * An input is four bytes, then a transaction as in transaction.h:
 *   1. the set's number, for the single-key lock;
 *   2. the options below;
 *   3. with ASSUME_VERDICTS, bit i % 8 is set if signature i is bad;
 *   4. the number of a syscall that fails, counted from 1.
 */
#include <string.h>

#include "model.h"

enum {
  /*
   * Skips upstream, which lets the fuzzer past signatures that it cannot make.
   * Without this, only what the seed generator signed may be accepted.
   */
  ASSUME_VERDICTS = 1,
  /* Replaces args with the hash of the keys, which it cannot make either. */
  DERIVE_ARGS = 2,
};

/* The lock's `main`, and what the build makes of its `ckb_sphincs`. */
int lock_main(void);
const ckb_sphincs_scheme *chosen_scheme;

static expectation expected;
static uint8_t options;
static uint8_t bad_signatures;
static size_t observed;

static bool is_good(size_t index) {
  return options & ASSUME_VERDICTS ? !(bad_signatures >> index % 8 & 1)
                                   : is_genuine_claim(&expected.claims[index]);
}

verdict observe(const claim *checked) {
  REQUIRE(expected.status == LOCK_OK && observed < expected.claim_count);
  size_t index = observed++;
  const claim *wanted = &expected.claims[index];
  REQUIRE(strcmp(checked->set, wanted->set) == 0);
  REQUIRE(same_bytes(checked->key, wanted->key));
  REQUIRE(same_bytes(checked->message, wanted->message));
  REQUIRE(same_bytes(checked->signature, wanted->signature));
  if (!(options & ASSUME_VERDICTS)) {
    return ASK_UPSTREAM;
  }
  return is_good(index) ? ASSUME_GOOD : ASSUME_BAD;
}

static lock_status expected_exit_code(void) {
  if (a_syscall_failed()) {
    return LOCK_ERROR_SYSCALL;
  }
  for (size_t i = 0; !expected.status && i < expected.claim_count; i++) {
    if (!is_good(i)) {
      return LOCK_ERROR_SIGNATURE;
    }
  }
  return expected.status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bytes rest = {data, size};
  named_set set = set_by_number(take_byte(&rest));
  options = take_byte(&rest);
  bad_signatures = take_byte(&rest);
  size_t failing_syscall = take_byte(&rest);
  transaction *tx = decode_transaction(rest);

  const char *single_set = ALL_IN_ONE ? NULL : set.name;
  predict(&expected, tx, single_set);
  if (options & DERIVE_ARGS && expected.status == LOCK_ERROR_KEY_MISMATCH) {
    static uint8_t args[sizeof expected.args];
    tx->args.data = memcpy(args, expected.args, sizeof args);
    predict(&expected, tx, single_set);
  }

  chosen_scheme = set.scheme;
  observed = 0;
  serve_syscalls(tx, failing_syscall);
  int code = lock_main();

  REQUIRE(code == (int)expected_exit_code());
  REQUIRE(code != LOCK_OK || observed == expected.claim_count);
  /* Otherwise a fault that the lock and the model share could refuse it all. */
  REQUIRE(code == LOCK_OK || !is_genuine_input((bytes){data, size}));
  return 0;
}
