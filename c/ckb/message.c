#include "ckb/message.h"

#include <ckb_consts.h>
#include <ckb_syscall_apis.h>
#include <stdbool.h>

#include "ckb/hash.h"

enum { CHUNK_SIZE = 32768 };

/* How many bytes of its length go before an item. */
typedef enum { NO_LENGTH = 0, U32_LENGTH = 4, U64_LENGTH = 8 } length_prefix;

typedef int loader(void *out, uint64_t *size, size_t offset, size_t index,
                   size_t source);

/*
 * A message being hashed. After a failure `status` stays set and the digest is
 * worthless, so the steps below need no check between them.
 */
typedef struct {
  lock_hash hash;
  lock_status status;
} message_builder;

static uint8_t chunk[CHUNK_SIZE];

static void require_success(message_builder *builder, int result) {
  if (result != CKB_SUCCESS) {
    builder->status = LOCK_ERROR_SYSCALL;
  }
}

/* For a load by index: false past the last item, and after any failure. */
static bool found(message_builder *builder, int result) {
  if (result == CKB_INDEX_OUT_OF_BOUND) {
    return false;
  }
  require_success(builder, result);
  return builder->status == LOCK_OK;
}

static size_t first_chunk_of(size_t size) {
  return size < CHUNK_SIZE ? size : CHUNK_SIZE;
}

/* Hashes `span`, which lies inside an item that exists. */
static void add_span(message_builder *builder, loader *load, size_t index,
                     size_t source, lock_span span) {
  for (size_t offset = span.start; offset < span.end; offset += CHUNK_SIZE) {
    size_t wanted = first_chunk_of(span.end - offset);
    uint64_t size = wanted;
    require_success(builder, load(chunk, &size, offset, index, source));
    lock_hash_update(&builder->hash, chunk, wanted);
  }
}

static void add_length(message_builder *builder, uint64_t length,
                       length_prefix prefix) {
  /* Little endian, so a u32 is the first half of the u64. */
  lock_hash_update(&builder->hash, &length, prefix);
}

/* Hashes a whole item. False if there is none at `index`. */
static bool add_item(message_builder *builder, loader *load, size_t index,
                     size_t source, length_prefix prefix) {
  uint64_t size = CHUNK_SIZE;
  if (!found(builder, load(chunk, &size, 0, index, source))) {
    return false;
  }
  size_t loaded = first_chunk_of(size);
  add_length(builder, size, prefix);
  lock_hash_update(&builder->hash, chunk, loaded);
  add_span(builder, load, index, source, (lock_span){loaded, size});
  return true;
}

static void add_first_witness_span(message_builder *builder, lock_span span) {
  add_span(builder, ckb_load_witness, 0, CKB_SOURCE_GROUP_INPUT, span);
}

static bool has_input(message_builder *builder, size_t index) {
  uint64_t size = 0;
  return found(builder,
               ckb_load_input(chunk, &size, 0, index, CKB_SOURCE_INPUT));
}

/* By bisection, since a syscall costs 500 cycles. A lock has an input 0. */
static size_t count_inputs(message_builder *builder) {
  size_t present = 0;
  size_t absent = 1;
  for (; has_input(builder, absent); absent *= 2) {
    present = absent;
  }
  while (absent - present > 1) {
    size_t middle = (present + absent) / 2;
    if (has_input(builder, middle)) {
      present = middle;
    } else {
      absent = middle;
    }
  }
  return absent;
}

/* Both messages start with the transaction's hash. */
static void begin(message_builder *builder, const char *personal) {
  builder->status = LOCK_OK;
  lock_hash_init(&builder->hash, personal);
  uint64_t size = LOCK_HASH_SIZE;
  require_success(builder, ckb_load_tx_hash(chunk, &size, 0));
  lock_hash_update(&builder->hash, chunk, LOCK_HASH_SIZE);
}

/* Both end with the group's other witnesses, then those past the inputs. */
static lock_status finish(message_builder *builder, uint8_t *message,
                          size_t input_count, length_prefix prefix) {
  size_t index = 1;
  while (add_item(builder, ckb_load_witness, index, CKB_SOURCE_GROUP_INPUT,
                  prefix)) {
    index++;
  }
  index = input_count;
  while (add_item(builder, ckb_load_witness, index, CKB_SOURCE_INPUT, prefix)) {
    index++;
  }
  lock_hash_final(&builder->hash, message);
  return builder->status;
}

lock_status lock_message_sighash_all(uint8_t *message,
                                     const lock_witness *witness) {
  message_builder builder;
  begin(&builder, LOCK_HASH_DEFAULT);

  size_t witness_size = witness->output_type.end;
  add_length(&builder, witness_size, U64_LENGTH);
  lock_hash_update(&builder.hash, witness->head, sizeof witness->head);
  lock_hash_zeros(&builder.hash, witness->lock.end - witness->lock.start);
  add_first_witness_span(&builder,
                         (lock_span){witness->lock.end, witness_size});

  return finish(&builder, message, count_inputs(&builder), U64_LENGTH);
}

static void add_type_field(message_builder *builder, lock_span field) {
  add_length(builder, field.end - field.start, U32_LENGTH);
  add_first_witness_span(builder, field);
}

lock_status lock_message_tx_all(uint8_t *message, const lock_witness *witness) {
  message_builder builder;
  begin(&builder, "ckb-sphincs+-msg");

  size_t input = 0;
  for (; add_item(&builder, ckb_load_cell, input, CKB_SOURCE_INPUT, NO_LENGTH);
       input++) {
    if (!add_item(&builder, ckb_load_cell_data, input, CKB_SOURCE_INPUT,
                  U32_LENGTH)) {
      return LOCK_ERROR_SYSCALL;
    }
  }
  add_type_field(&builder, witness->input_type);
  add_type_field(&builder, witness->output_type);

  return finish(&builder, message, input, U32_LENGTH);
}
