/* The syscalls that the locks use, with the node's rules for a partial load. */
#include <ckb_consts.h>
#include <ckb_syscall_apis.h>
#include <string.h>

#include "transaction.h"

static const transaction *tx;
static size_t calls;
static size_t failing_call;

void serve_syscalls(const transaction *served, size_t failing) {
  tx = served;
  calls = 0;
  failing_call = failing;
}

bool a_syscall_failed(void) { return failing_call && calls >= failing_call; }

/* `item` is NULL if there is none at the index. */
static int load(void *out, uint64_t *size, size_t offset, const bytes *item) {
  if (++calls == failing_call) {
    return CKB_ITEM_MISSING;
  }
  if (!item) {
    return CKB_INDEX_OUT_OF_BOUND;
  }
  /* A longer item would fill the buffer, so ASan is shown all of it. */
  uint8_t *buffer = out;
  if (*size) {
    (void)*(volatile uint8_t *)&buffer[*size - 1];
  }
  bytes rest = *item;
  take(&rest, offset);
  memcpy(buffer, rest.data, rest.size < *size ? rest.size : *size);
  *size = rest.size;
  return CKB_SUCCESS;
}

static const bytes *find(const bytes *items, size_t count, size_t index,
                         size_t source) {
  REQUIRE(source == CKB_SOURCE_INPUT || source == CKB_SOURCE_GROUP_INPUT);
  if (source == CKB_SOURCE_GROUP_INPUT) {
    index = index < tx->group_size ? tx->group[index] : count;
  }
  return index < count ? &items[index] : NULL;
}

int ckb_load_tx_hash(void *addr, uint64_t *len, size_t offset) {
  return load(addr, len, offset, &(bytes){tx->hash, sizeof tx->hash});
}

/* Args are the end of a Script, and the locks need nothing before them. */
int ckb_load_script(void *addr, uint64_t *len, size_t offset) {
  enum { BEFORE_ARGS = 53 };
  REQUIRE(offset >= BEFORE_ARGS);
  return load(addr, len, offset - BEFORE_ARGS, &tx->args);
}

int ckb_load_witness(void *addr, uint64_t *len, size_t offset, size_t index,
                     size_t source) {
  return load(addr, len, offset,
              find(tx->witnesses, tx->witness_count, index, source));
}

int ckb_load_cell(void *addr, uint64_t *len, size_t offset, size_t index,
                  size_t source) {
  return load(addr, len, offset,
              find(tx->cells, tx->input_count, index, source));
}

int ckb_load_cell_data(void *addr, uint64_t *len, size_t offset, size_t index,
                       size_t source) {
  return load(addr, len, offset,
              find(tx->cell_data, tx->input_count, index, source));
}

/* The locks ask only whether an input exists. */
int ckb_load_input(void *addr, uint64_t *len, size_t offset, size_t index,
                   size_t source) {
  REQUIRE(*len == 0);
  return ckb_load_cell(addr, len, offset, index, source);
}
