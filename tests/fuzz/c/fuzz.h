/* What the C fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ckb-sphincsplus.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
void require(bool holds, const char *text, const char *file, int line);

typedef struct {
  const uint8_t *data;
  size_t size;
} bytes;

/* Removes and returns the first `size` bytes of `from`, or all that it has. */
bytes take(bytes *from, size_t size);
/* Zero once `from` is empty. */
uint8_t take_byte(bytes *from);
bool same_bytes(bytes first, bytes second);

/* From now on the syscall numbered `failing`, counted from 1, fails. */
void start_loads(size_t failing);
bool a_syscall_failed(void);
/* A syscall's answer. `item` is NULL if there is none at the index. */
int load(void *out, uint64_t *size, size_t offset, const bytes *item);
int load_args(void *out, uint64_t *size, size_t offset, bytes args);

/* BLAKE2b-256 of `count` parts in a row. */
void hash_parts(uint8_t *digest, const char *personal, const bytes *parts,
                size_t count);

typedef struct {
  const char *name;
  const ckb_sphincs_scheme *scheme;
} named_set;

enum { SET_COUNT = 50 };

/* In the order of mk/sets.mk, and then again from the first. */
named_set set_by_number(uint8_t number);

/* One call of upstream's verifier. The message includes its prefix. */
typedef struct {
  const char *set;
  bytes key;
  bytes message;
  bytes signature;
} claim;

/* The seed generator lists what it signed in the file $FUZZ_GENUINE. */
bool is_genuine_claim(const claim *checked);
/* True for a seed that must be accepted. */
bool is_genuine_input(bytes input);

typedef enum { ASK_UPSTREAM, ASSUME_GOOD, ASSUME_BAD } verdict;

/* Each target with signatures defines this. spy.c calls it before each one. */
verdict observe(const claim *checked);

#endif
