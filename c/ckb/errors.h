/* The exit codes of all locks. Released values never change their meaning. */
#ifndef CKB_LOCK_ERRORS_H
#define CKB_LOCK_ERRORS_H

typedef enum {
  LOCK_OK = 0,
  /* The VM refused a load that no transaction can make fail. */
  LOCK_ERROR_SYSCALL = 1,
  /* The script's args are not 32 bytes. */
  LOCK_ERROR_ARGS_SIZE = 2,
  /* The group's first input has no witness. */
  LOCK_ERROR_WITNESS_MISSING = 3,
  /* That witness is not a WitnessArgs of exactly three fields. */
  LOCK_ERROR_WITNESS_MALFORMED = 4,
  /* Its lock field is absent. */
  LOCK_ERROR_FIELD_MISSING = 5,
  /* Its lock field is shorter or longer than its keys and signatures. */
  LOCK_ERROR_FIELD_SIZE = 6,
  /* The key, or the configuration, does not hash to args. */
  LOCK_ERROR_KEY_MISMATCH = 7,
  /* A signature does not sign this transaction. */
  LOCK_ERROR_SIGNATURE = 8,

  /* The all-in-one lock alone gives the next four. */

  /* The header is not 80 R M N with 0 < M <= N and R <= M. */
  LOCK_ERROR_HEADER = 9,
  /* A key's set id is not one of 48 to 59. */
  LOCK_ERROR_UNKNOWN_SET = 10,
  /* One of the first R keys has no signature. */
  LOCK_ERROR_REQUIRED_KEY = 11,
  /* There are fewer or more than M signatures. */
  LOCK_ERROR_SIGNATURE_COUNT = 12,

  /* The delegate lock gives these, and LOCK_ERROR_SYSCALL. */

  /* The args have unknown flags, or a length that does not fit their flags. */
  LOCK_ERROR_ARGS_MALFORMED = 13,
  /* No input is under the owner's lock, or under the heir's. */
  LOCK_ERROR_NO_OWNER = 14,
  /* The heir spends a cell whose `since` does not show the delay. */
  LOCK_ERROR_HEIR_EARLY = 15,
  /* Nothing shows that the date in args has come. */
  LOCK_ERROR_BEFORE_DATE = 16,
} lock_status;

#endif
