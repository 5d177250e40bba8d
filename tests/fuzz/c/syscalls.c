/* The syscalls that the SPHINCS+ locks use. */
#include <ckb_consts.h>
#include <ckb_syscall_apis.h>

#include "transaction.h"

static const transaction *tx;

void serve_syscalls(const transaction *served, size_t failing) {
  tx = served;
  start_loads(failing);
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

int ckb_load_script(void *addr, uint64_t *len, size_t offset) {
  return load_args(addr, len, offset, tx->args);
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
