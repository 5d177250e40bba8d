/*
 * The delegate lock over mock syscalls. It must give the model's exit code, and
 * a syscall that fails must never turn a refusal into a pass.
 *
 * An input is:
 *   1. the number of a syscall that fails, counted from 1;
 *   2. the size of args in a byte, then args;
 *   3. the count of header deps in a byte, then a timestamp and epoch for each;
 *   4. for each input: a party, the header dep that made it, and its `since`.
 */
#include <ckb_consts.h>
#include <ckb_syscall_apis.h>
#include <string.h>

#include "ckb/errors.h"
#include "fuzz.h"

enum { MAX_HEADERS = 8, MAX_INPUTS = 16, HASH_SIZE = 32 };
enum { OWNER_AT = 1, HEIR_AT = 37, DELAY_AT = 69 };
/* Any other party has the owner's or the heir's hash with one byte changed. */
enum { GROUP, OWNER, HEIR };

typedef struct {
  uint32_t version;
  uint32_t compact_target;
  uint64_t timestamp;
  uint64_t number;
  uint64_t epoch;
  uint8_t rest[176];
} header;

typedef struct {
  uint8_t lock_hash[HASH_SIZE];
  uint64_t since;
  /* NULL unless it is a header dep. */
  const header *block;
} input;

static struct {
  bytes args;
  header headers[MAX_HEADERS];
  size_t header_count;
  input inputs[MAX_INPUTS];
  size_t input_count;
  const input *group[MAX_INPUTS];
  size_t group_size;
} tx;

int lock_main(void);

static uint64_t take_number(bytes *from, size_t size) {
  uint64_t number = 0;
  bytes taken = take(from, size);
  memcpy(&number, taken.data, taken.size);
  return number;
}

static bytes args_from(size_t offset) {
  bytes rest = tx.args;
  take(&rest, offset);
  return rest;
}

static void decode_input(bytes *rest) {
  input *next = &tx.inputs[tx.input_count++];
  uint8_t party = take_byte(rest);
  uint8_t block = take_byte(rest);
  next->block = block < tx.header_count ? &tx.headers[block] : NULL;
  next->since = take_number(rest, sizeof next->since);

  bytes named = args_from(party % 2 ? OWNER_AT : HEIR_AT);
  named = take(&named, HASH_SIZE);
  memcpy(next->lock_hash, named.data, named.size);
  if (party != OWNER && party != HEIR) {
    next->lock_hash[party / 2 % HASH_SIZE] ^= 1;
  }
  if (party == GROUP) {
    tx.group[tx.group_size++] = next;
  }
}

static void decode(bytes rest) {
  memset(&tx, 0, sizeof tx);
  tx.args = take(&rest, take_byte(&rest));
  tx.header_count = take_byte(&rest) % (MAX_HEADERS + 1);
  for (size_t i = 0; i < tx.header_count; i++) {
    tx.headers[i].timestamp = take_number(&rest, sizeof(uint64_t));
    tx.headers[i].epoch = take_number(&rest, sizeof(uint64_t));
  }
  while (rest.size > 0 && tx.input_count < MAX_INPUTS) {
    decode_input(&rest);
  }
}

/* --- The syscalls */

int ckb_load_script(void *addr, uint64_t *len, size_t offset) {
  return load_args(addr, len, offset, tx.args);
}

int ckb_load_cell_by_field(void *addr, uint64_t *len, size_t offset,
                           size_t index, size_t source, size_t field) {
  REQUIRE(source == CKB_SOURCE_INPUT && field == CKB_CELL_FIELD_LOCK_HASH);
  if (index >= tx.input_count) return load(addr, len, offset, NULL);
  return load(addr, len, offset,
              &(bytes){tx.inputs[index].lock_hash, HASH_SIZE});
}

int ckb_load_input_by_field(void *addr, uint64_t *len, size_t offset,
                            size_t index, size_t source, size_t field) {
  REQUIRE(source == CKB_SOURCE_GROUP_INPUT && field == CKB_INPUT_FIELD_SINCE);
  if (index >= tx.group_size) return load(addr, len, offset, NULL);
  const uint64_t *since = &tx.group[index]->since;
  return load(addr, len, offset,
              &(bytes){(const uint8_t *)since, sizeof *since});
}

int ckb_load_header(void *addr, uint64_t *len, size_t offset, size_t index,
                    size_t source) {
  const header *found;
  if (source == CKB_SOURCE_HEADER_DEP) {
    if (index >= tx.header_count) return load(addr, len, offset, NULL);
    found = &tx.headers[index];
  } else {
    REQUIRE(source == CKB_SOURCE_GROUP_INPUT && index < tx.group_size);
    found = tx.group[index]->block;
    if (!found) return CKB_ITEM_MISSING;
  }
  return load(addr, len, offset,
              &(bytes){(const uint8_t *)found, sizeof *found});
}

/* --- The model */

/* A `since`, whose low bits are laid out as a header's epoch is. */
typedef union {
  uint64_t packed;
  struct {
    uint64_t number : 24, index : 16, length : 16, flags : 8;
  };
  struct {
    uint64_t value : 56;
  };
} moment;

static bool is_input(size_t offset) {
  bool found = false;
  for (size_t i = 0; i < tx.input_count; i++) {
    found |= !memcmp(tx.inputs[i].lock_hash, tx.args.data + offset, HASH_SIZE);
  }
  return found;
}

static bool has_come(uint64_t date) {
  bool by_header = false;
  for (size_t i = 0; i < tx.header_count; i++) {
    by_header |= tx.headers[i].timestamp / 1000 >= date;
  }
  bool by_since = true;
  for (size_t i = 0; i < tx.group_size; i++) {
    moment since = {tx.group[i]->since};
    uint64_t seconds = since.value;
    by_since &= since.flags == 0x40 && date <= seconds && seconds < 1ULL << 40;
  }
  return by_header || by_since;
}

/* Fine enough to tell any two fractions of 16 bits apart. */
static uint64_t fraction_of(moment epoch) {
  return epoch.length ? ((uint64_t)epoch.index << 40) / epoch.length : 0;
}

static bool has_waited(const input *spent, int64_t delay) {
  moment since = {spent->since};
  moment start = {0};
  if (since.flags == 0x20 && spent->block) {
    start.packed = spent->block->epoch;
  } else if (since.flags != 0xa0) {
    return false;
  }
  int64_t spare = (int64_t)since.number - (int64_t)start.number - delay;
  return spare > 0 || (spare == 0 && fraction_of(since) >= fraction_of(start));
}

static lock_status predict(void) {
  static const size_t sizes[] = {37, 71, 42, 76};
  bytes rest = tx.args;
  uint8_t flags = take_byte(&rest);
  if (flags >= 4 || tx.args.size != sizes[flags]) {
    return LOCK_ERROR_ARGS_MALFORMED;
  }
  rest = args_from(tx.args.size - 5);
  if (flags >= 2 && !has_come(take_number(&rest, 5))) {
    return LOCK_ERROR_BEFORE_DATE;
  }
  if (is_input(OWNER_AT)) return LOCK_OK;
  if (flags % 2 == 0 || !is_input(HEIR_AT)) return LOCK_ERROR_NO_OWNER;

  rest = args_from(DELAY_AT);
  int64_t delay = (int64_t)take_number(&rest, 2);
  for (size_t i = 0; i < tx.group_size; i++) {
    if (!has_waited(tx.group[i], delay)) return LOCK_ERROR_HEIR_EARLY;
  }
  return LOCK_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bytes rest = {data, size};
  size_t failing_syscall = take_byte(&rest);
  decode(rest);

  start_loads(failing_syscall);
  int code = lock_main();
  int expected = (int)predict();
  REQUIRE(code == expected || (a_syscall_failed() && code != LOCK_OK));
  return 0;
}
