/* The script group's first witness, which is never loaded whole. */
#ifndef CKB_LOCK_WITNESS_H
#define CKB_LOCK_WITNESS_H

#include <stddef.h>
#include <stdint.h>

#include "ckb/errors.h"

/* The bytes of the witness from `start` up to `end`, with start <= end. */
typedef struct {
  size_t start;
  size_t end;
} lock_span;

/* Where the parts of a WitnessArgs are. They follow each other to its end. */
typedef struct {
  /* The table's header and the lock field's length, as they were loaded. */
  uint32_t head[5];
  /* The content of the lock field, after its length. */
  lock_span lock;
  /* Whole BytesOpt values: empty, or a length and that many bytes. */
  lock_span input_type;
  lock_span output_type;
} lock_witness;

/* Succeeds only for a strict three-field WitnessArgs that has a lock field. */
lock_status lock_witness_parse(lock_witness *witness);

/*
 * Moves `span` past its first `size` bytes, and loads them unless `out` is
 * NULL. Gives LOCK_ERROR_FIELD_SIZE if it has fewer.
 */
lock_status lock_witness_take(lock_span *span, void *out, size_t size);

#endif
