/* In CKB-VM a 64-bit access costs less than a byte's, at any alignment. */
#ifndef TUNED_WORDS_H
#define TUNED_WORDS_H

#include <stddef.h>
#include <stdint.h>

/* For functions whose loops vanish once their counts are known. */
#define TUNED_INLINE static inline __attribute__((always_inline))
#define TUNED_UNROLL _Pragma("GCC unroll 32")

/*
 * Declared as aligned although it may not be: told the truth, gcc 12 would
 * move it byte by byte.
 */
typedef uint64_t __attribute__((may_alias)) any_word;

TUNED_INLINE uint64_t load_word(const void *bytes, size_t index) {
  return ((const any_word *)bytes)[index];
}

TUNED_INLINE void store_word(void *bytes, size_t index, uint64_t word) {
  ((any_word *)bytes)[index] = word;
}

/* `count` is a small constant. */
TUNED_INLINE void copy_words(void *out, const void *in, size_t count) {
  TUNED_UNROLL
  for (size_t i = 0; i < count; i++) {
    store_word(out, i, load_word(in, i));
  }
}

#endif
