/*
 * A transaction as a lock sees it, decoded from any bytes:
 *
 *   transaction  hash || args item || number of inputs - 1 || inputs || items
 *                up to the end, which are the witnesses
 *   input        odd if it is in the group || cell item || data item
 *   item         pieces, then 0; or 3, then a WitnessArgs's three fields, each
 *                an even byte for none, or an odd one and pieces, then 0
 *   piece        1 || u16 size || bytes; or 2 || u16 size, for that much filler
 *
 * Tags count modulo 4. Filler and tables let a short input have large parts,
 * and let the fuzzer resize a field without breaking the table around it.
 */
#ifndef FUZZ_TRANSACTION_H
#define FUZZ_TRANSACTION_H

#include "fuzz.h"

enum { MAX_INPUTS = 256, MAX_WITNESSES = 300 };

typedef struct {
  uint8_t hash[32];
  bytes args;
  size_t input_count;
  bytes cells[MAX_INPUTS];
  bytes cell_data[MAX_INPUTS];
  /* The indices of the group's inputs. There is at least one. */
  size_t group[MAX_INPUTS];
  size_t group_size;
  bytes witnesses[MAX_WITNESSES];
  size_t witness_count;
} transaction;

/* The result lasts until the next call. */
transaction *decode_transaction(bytes input);

/* From syscalls.c. Syscall number `failing`, counted from 1, will fail. */
void serve_syscalls(const transaction *served, size_t failing);

#endif
