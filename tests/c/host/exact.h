/* Heap buffers of exact size, so that ASan sees a step past either end. */
#ifndef TEST_EXACT_H
#define TEST_EXACT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline uint8_t *allocate(size_t size) {
  uint8_t *bytes = malloc(size);
  if (!bytes) {
    abort();
  }
  return bytes;
}

static inline uint8_t *read_exactly(size_t size) {
  uint8_t *bytes = allocate(size);
  if (fread(bytes, 1, size, stdin) != size) {
    (void)fputs("standard input is too short\n", stderr);
    abort();
  }
  return bytes;
}

#endif
