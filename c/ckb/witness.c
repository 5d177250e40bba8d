#include "ckb/witness.h"

#include <ckb_consts.h>
#include <ckb_syscall_apis.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "molecule's numbers are loaded as they are");

/* A molecule table starts with its size, then the offset of each field. */
enum { TOTAL_SIZE, LOCK_OFFSET, INPUT_OFFSET, OUTPUT_OFFSET };
enum { TABLE_HEADER_SIZE = 16, LENGTH_SIZE = 4 };

lock_status lock_witness_take(lock_span *span, void *out, size_t size) {
  if (size > span->end - span->start) {
    return LOCK_ERROR_FIELD_SIZE;
  }
  uint64_t loaded = size;
  if (out && ckb_load_witness(out, &loaded, span->start, 0,
                              CKB_SOURCE_GROUP_INPUT) != CKB_SUCCESS) {
    return LOCK_ERROR_SYSCALL;
  }
  span->start += size;
  return LOCK_OK;
}

/* A BytesOpt is empty, or a length followed by exactly that many bytes. */
static lock_status check_optional_bytes(lock_span field) {
  if (field.start == field.end) {
    return LOCK_OK;
  }
  if (field.end - field.start < LENGTH_SIZE) {
    return LOCK_ERROR_WITNESS_MALFORMED;
  }
  uint32_t length = 0;
  lock_status status = lock_witness_take(&field, &length, LENGTH_SIZE);
  if (status != LOCK_OK) {
    return status;
  }
  return length == field.end - field.start ? LOCK_OK
                                           : LOCK_ERROR_WITNESS_MALFORMED;
}

lock_status lock_witness_parse(lock_witness *witness) {
  const uint32_t *head = witness->head;
  uint64_t size = sizeof witness->head;
  int result =
      ckb_load_witness(witness->head, &size, 0, 0, CKB_SOURCE_GROUP_INPUT);
  if (result != CKB_SUCCESS) {
    return result == CKB_INDEX_OUT_OF_BOUND ? LOCK_ERROR_WITNESS_MISSING
                                            : LOCK_ERROR_SYSCALL;
  }
  if (size < TABLE_HEADER_SIZE || head[TOTAL_SIZE] != size ||
      head[LOCK_OFFSET] != TABLE_HEADER_SIZE ||
      head[INPUT_OFFSET] < head[LOCK_OFFSET] ||
      head[OUTPUT_OFFSET] < head[INPUT_OFFSET] || size < head[OUTPUT_OFFSET]) {
    return LOCK_ERROR_WITNESS_MALFORMED;
  }

  lock_span fields[] = {{head[LOCK_OFFSET], head[INPUT_OFFSET]},
                        {head[INPUT_OFFSET], head[OUTPUT_OFFSET]},
                        {head[OUTPUT_OFFSET], size}};
  for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
    lock_status status = check_optional_bytes(fields[i]);
    if (status != LOCK_OK) {
      return status;
    }
  }
  if (fields[0].start == fields[0].end) {
    return LOCK_ERROR_FIELD_MISSING;
  }
  witness->lock = (lock_span){fields[0].start + LENGTH_SIZE, fields[0].end};
  witness->input_type = fields[1];
  witness->output_type = fields[2];
  return LOCK_OK;
}
