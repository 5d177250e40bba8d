/* What every mock syscall does, with the node's rules for a partial load. */
#include <ckb_consts.h>
#include <string.h>

#include "fuzz.h"

static size_t calls;
static size_t failing_call;

void start_loads(size_t failing) {
  calls = 0;
  failing_call = failing;
}

bool a_syscall_failed(void) { return failing_call && calls >= failing_call; }

int load(void *out, uint64_t *size, size_t offset, const bytes *item) {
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

/* Args are the end of a Script, and the locks need nothing before them. */
int load_args(void *out, uint64_t *size, size_t offset, bytes args) {
  enum { BEFORE_ARGS = 53 };
  REQUIRE(offset >= BEFORE_ARGS);
  return load(out, size, offset - BEFORE_ARGS, &args);
}
