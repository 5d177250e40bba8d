/* Checking, and reading a fuzzer's input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

void require(bool holds, const char *text, const char *file, int line) {
  if (!holds) {
    (void)fprintf(stderr, "%s:%d: %s does not hold\n", file, line, text);
    abort();
  }
}

bytes take(bytes *from, size_t size) {
  bytes taken = {from->data, size < from->size ? size : from->size};
  from->data += taken.size;
  from->size -= taken.size;
  return taken;
}

uint8_t take_byte(bytes *from) {
  bytes taken = take(from, 1);
  return taken.size ? taken.data[0] : 0;
}

bool same_bytes(bytes first, bytes second) {
  return first.size == second.size &&
         memcmp(first.data, second.data, first.size) == 0;
}
