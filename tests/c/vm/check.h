/* What the kernel tests share. They run in CKB-VM, as lock scripts. */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <ckb_syscall_apis.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The build gives this prefix to everything in the `ref` back end. */
#define ORACLE(function) extern __typeof__(function) oracle_##function

#define CHECK(condition) check(condition, #condition)

static inline void check(bool holds, const char *text) {
  if (!holds) {
    ckb_debug(text);
    ckb_exit(1);
  }
}

/* SplitMix64, from a fixed seed. */
static inline uint64_t random_word(void) {
  static uint64_t state;
  uint64_t word = state += 0x9e3779b97f4a7c15;
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27) * 0x94d049bb133111eb;
  return word ^ word >> 31;
}

static inline void fill_random(void *out, size_t size) {
  for (size_t i = 0; i < size; i++) {
    ((uint8_t *)out)[i] = (uint8_t)random_word();
  }
}

/*
 * From registers.s. Calls `function` with six arguments, and says whether it
 * left sp, gp, tp and s0 to s11 as it found them.
 */
typedef void any_function(void);
bool call_keeps_registers(any_function *function, const uintptr_t arguments[6]);

#define KEEPS_REGISTERS(function, ...)             \
  call_keeps_registers((any_function *)(function), \
                       (const uintptr_t[6]){__VA_ARGS__})

#endif
