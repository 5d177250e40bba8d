/*
 * The delegate lock. It has no cryptography and reads no witness: it opens when
 * an input of the transaction is under another lock, which it names by the hash
 * of that lock's script. Integers are little endian.
 *
 * args     flags       1 byte: 0, 1, 2 or 3
 *          owner       32 bytes: a lock hash
 *          tag         4 bytes, which only tell addresses apart
 *          and if flags & 1:
 *          heir        32 bytes: a lock hash
 *          delay       2 bytes: whole epochs
 *          and if flags & 2:
 *          not before  5 bytes: seconds since 1970
 *          Any other flags or length is malformed.
 *
 * It opens if the date has come, and either the owner or the heir spends.
 *
 * date     Args have none; or a header dep has a timestamp that late; or every
 *          input of the group has an absolute `since` in seconds that late, and
 *          below 2^40.
 * owner    An input is under the owner's lock.
 * heir     An input is under the heir's lock, and every input of the group has
 *          a `since` in epochs that is either
 *          1. relative, and at least the delay; or
 *          2. absolute, and at least the delay after the epoch of the input's
 *             block, which must then be a header dep.
 *
 * The node holds a transaction back until each `since` is reached (RFC 17). A
 * claim from the Nervos DAO must have an absolute `since` in epochs, so each
 * wait can also be shown with a header.
 *
 * The exit codes are in ckb/errors.h.
 */
#include <ckb_consts.h>
#include <ckb_syscall_apis.h>
#include <stdbool.h>
#include <string.h>

#include "ckb/errors.h"

enum { HAS_HEIR = 1, HAS_DATE = 2 };
enum { HASH_SIZE = 32, TAG_SIZE = 4, DELAY_SIZE = 2, DATE_SIZE = 5 };
enum {
  OWNER_AT = 1,
  HEIR_AT = OWNER_AT + HASH_SIZE + TAG_SIZE,
  DELAY_AT = HEIR_AT + HASH_SIZE,
  MAX_ARGS_SIZE = DELAY_AT + DELAY_SIZE + DATE_SIZE,
};

/* In a Script: the table header, code_hash, hash_type and the args' length. */
enum { ARGS_OFFSET = 16 + 32 + 1 + 4 };
/* In a Header. */
enum { TIMESTAMP_OFFSET = 8, EPOCH_OFFSET = 24 };

/* The top byte of a `since`. */
enum { ABSOLUTE_EPOCH = 0x20, ABSOLUTE_TIME = 0x40, RELATIVE_EPOCH = 0xa0 };

/* The moment number + index / length. */
typedef struct {
  uint64_t number;
  uint64_t index;
  uint64_t length;
} epoch;

static uint64_t little_endian(const uint8_t *bytes, size_t size) {
  uint64_t value = 0;
  while (size > 0) value = value << 8 | bytes[--size];
  return value;
}

static int load_since(uint64_t *since, size_t input) {
  uint64_t size = sizeof *since;
  return ckb_load_input_by_field(since, &size, 0, input, CKB_SOURCE_GROUP_INPUT,
                                 CKB_INPUT_FIELD_SINCE);
}

static bool load_from_header(uint64_t *field, size_t offset, size_t index,
                             size_t source) {
  uint64_t size = sizeof *field;
  return ckb_load_header(field, &size, offset, index, source) == CKB_SUCCESS;
}

static bool has_input_under(const uint8_t *lock_hash) {
  for (size_t input = 0;; input++) {
    uint8_t found[HASH_SIZE];
    uint64_t size = sizeof found;
    if (ckb_load_cell_by_field(found, &size, 0, input, CKB_SOURCE_INPUT,
                               CKB_CELL_FIELD_LOCK_HASH) != CKB_SUCCESS) {
      return false;
    }
    if (memcmp(found, lock_hash, sizeof found) == 0) return true;
  }
}

static bool has_header_from(uint64_t date) {
  for (size_t dep = 0;; dep++) {
    uint64_t milliseconds;
    if (!load_from_header(&milliseconds, TIMESTAMP_OFFSET, dep,
                          CKB_SOURCE_HEADER_DEP)) {
      return false;
    }
    if (milliseconds >= date * 1000) return true;
  }
}

static bool all_wait_until(uint64_t date) {
  for (size_t input = 0;; input++) {
    uint64_t since;
    int status = load_since(&since, input);
    if (status != CKB_SUCCESS) return status == CKB_INDEX_OUT_OF_BOUND;
    /* The bound keeps the node's count of milliseconds from overflowing. */
    uint64_t seconds = since ^ (uint64_t)ABSOLUTE_TIME << 56;
    if (seconds < date || seconds >> 40 != 0) return false;
  }
}

static epoch epoch_of(uint64_t packed) {
  epoch it = {packed & 0xffffff, packed >> 24 & 0xffff, packed >> 40 & 0xffff};
  /* As the node does, take a length of 0 for the start of the epoch. */
  return it.length == 0 ? (epoch){it.number, 0, 1} : it;
}

static bool waits_for(uint64_t delay, uint64_t since, size_t input) {
  epoch until = epoch_of(since);
  if (since >> 56 == RELATIVE_EPOCH) return until.number >= delay;

  uint64_t packed;
  if (since >> 56 != ABSOLUTE_EPOCH ||
      !load_from_header(&packed, EPOCH_OFFSET, input, CKB_SOURCE_GROUP_INPUT)) {
    return false;
  }
  epoch made = epoch_of(packed);
  uint64_t due = made.number + delay;
  if (until.number != due) return until.number > due;
  return until.index * made.length >= made.index * until.length;
}

static bool all_wait_for(uint64_t delay) {
  for (size_t input = 0;; input++) {
    uint64_t since;
    int status = load_since(&since, input);
    if (status != CKB_SUCCESS) return status == CKB_INDEX_OUT_OF_BOUND;
    if (!waits_for(delay, since, input)) return false;
  }
}

int main(void) {
  /* The node has checked the Script, whose last field is args. */
  uint8_t args[MAX_ARGS_SIZE];
  uint64_t size = sizeof args;
  if (ckb_load_script(args, &size, ARGS_OFFSET) != CKB_SUCCESS) {
    return LOCK_ERROR_SYSCALL;
  }
  if (size == 0 || args[0] > (HAS_HEIR | HAS_DATE)) {
    return LOCK_ERROR_ARGS_MALFORMED;
  }
  bool has_heir = args[0] & HAS_HEIR;
  bool has_date = args[0] & HAS_DATE;
  size_t date_at = has_heir ? DELAY_AT + DELAY_SIZE : HEIR_AT;
  if (size != (has_date ? date_at + DATE_SIZE : date_at)) {
    return LOCK_ERROR_ARGS_MALFORMED;
  }

  if (has_date) {
    uint64_t date = little_endian(args + date_at, DATE_SIZE);
    if (!has_header_from(date) && !all_wait_until(date)) {
      return LOCK_ERROR_BEFORE_DATE;
    }
  }
  if (has_input_under(args + OWNER_AT)) return LOCK_OK;
  if (!has_heir || !has_input_under(args + HEIR_AT)) return LOCK_ERROR_NO_OWNER;
  uint64_t delay = little_endian(args + DELAY_AT, DELAY_SIZE);
  return all_wait_for(delay) ? LOCK_OK : LOCK_ERROR_HEIR_EARLY;
}
