#include "model.h"

#include <molecule/blockchain.h>
#include <string.h>

typedef struct {
  size_t key;
  size_t signature;
} sizes;

static sizes sizes_of(const char *set) {
  static const struct {
    const char *level;
    sizes sizes;
  } levels[] = {{"128s", {32, 7856}},  {"128f", {32, 17088}},
                {"192s", {48, 16224}}, {"192f", {48, 35664}},
                {"256s", {64, 29792}}, {"256f", {64, 49856}},
                {"128-24", {32, 3856}}};
  size_t i = 0;
  while (!strstr(set, levels[i].level)) {
    i++;
  }
  return levels[i].sizes;
}

static const char *set_of_id(unsigned id) {
  static const char *const sets[128] = {
      [48] = "slh-dsa-sha2-128f",  [49] = "slh-dsa-sha2-128s",
      [50] = "slh-dsa-sha2-192f",  [51] = "slh-dsa-sha2-192s",
      [52] = "slh-dsa-sha2-256f",  [53] = "slh-dsa-sha2-256s",
      [54] = "slh-dsa-shake-128f", [55] = "slh-dsa-shake-128s",
      [56] = "slh-dsa-shake-192f", [57] = "slh-dsa-shake-192s",
      [58] = "slh-dsa-shake-256f", [59] = "slh-dsa-shake-256s"};
  return sets[id];
}

/* What is to be hashed, laid out whole. */
static uint8_t preimage[1 << 20];
static size_t preimage_size;

static void append(bytes part) {
  memcpy(preimage + preimage_size, part.data, part.size);
  preimage_size += part.size;
}

static void append_with_length(bytes part, size_t length_size) {
  for (size_t i = 0; i < length_size; i++) {
    preimage[preimage_size++] = (uint8_t)((uint64_t)part.size >> 8 * i);
  }
  append(part);
}

static void hash_preimage(uint8_t *digest, const char *personal) {
  hash_parts(digest, personal, &(bytes){preimage, preimage_size}, 1);
}

static void append_other_witnesses(const transaction *tx, size_t length_size) {
  for (size_t i = 1; i < tx->group_size; i++) {
    if (tx->group[i] < tx->witness_count) {
      append_with_length(tx->witnesses[tx->group[i]], length_size);
    }
  }
  for (size_t i = tx->input_count; i < tx->witness_count; i++) {
    append_with_length(tx->witnesses[i], length_size);
  }
}

static bytes bytes_of(mol_seg_t segment) {
  return (bytes){segment.ptr, segment.size};
}

static void sighash_all(uint8_t *message, const transaction *tx, bytes witness,
                        bytes field) {
  preimage_size = 0;
  append((bytes){tx->hash, sizeof tx->hash});
  append_with_length(witness, 8);
  uint8_t *copy = preimage + preimage_size - witness.size;
  memset(copy + (field.data - witness.data), 0, field.size);
  append_other_witnesses(tx, 8);
  hash_preimage(message, "ckb-default-hash");
}

static void tx_message_all(uint8_t *message, const transaction *tx,
                           const mol_seg_t *witness) {
  preimage_size = 0;
  append((bytes){tx->hash, sizeof tx->hash});
  for (size_t i = 0; i < tx->input_count; i++) {
    append(tx->cells[i]);
    append_with_length(tx->cell_data[i], 4);
  }
  append_with_length(bytes_of(MolReader_WitnessArgs_get_input_type(witness)),
                     4);
  append_with_length(bytes_of(MolReader_WitnessArgs_get_output_type(witness)),
                     4);
  append_other_witnesses(tx, 4);
  hash_preimage(message, "ckb-sphincs+-msg");
}

static void add_claim(expectation *expected, const char *set, bytes key,
                      bytes signature) {
  bytes message = {expected->message, sizeof expected->message};
  take(&message, strstr(set, "slh-dsa") ? 0 : 2);
  expected->claims[expected->claim_count++] =
      (claim){set, key, message, signature};
}

static bool args_differ(const expectation *expected, const transaction *tx) {
  return !same_bytes(tx->args, (bytes){expected->args, sizeof expected->args});
}

static lock_status read_single_key(expectation *expected, const transaction *tx,
                                   bytes field, const char *set) {
  bytes key = take(&field, sizes_of(set).key);
  if (field.size != sizes_of(set).signature) return LOCK_ERROR_FIELD_SIZE;
  hash_parts(expected->args, "ckb-default-hash", &key, 1);
  add_claim(expected, set, key, field);
  return args_differ(expected, tx) ? LOCK_ERROR_KEY_MISMATCH : LOCK_OK;
}

static lock_status read_multisig(expectation *expected, const transaction *tx,
                                 bytes field) {
  if (field.size < 4) return LOCK_ERROR_FIELD_SIZE;
  bytes header = take(&field, 4);
  size_t r = header.data[1];
  size_t m = header.data[2];
  size_t n = header.data[3];
  if (!(header.data[0] == 0x80 && 0 < m && m <= n && r <= m)) {
    return LOCK_ERROR_HEADER;
  }

  preimage_size = 0;
  append(header);
  size_t required_signers = 0;
  for (size_t i = 0; i < n; i++) {
    if (!field.size) return LOCK_ERROR_FIELD_SIZE;
    uint8_t flags = take_byte(&field);
    const char *set = set_of_id(flags / 2);
    if (!set) return LOCK_ERROR_UNKNOWN_SET;
    sizes size = sizes_of(set);
    if (field.size < size.key + flags % 2 * size.signature) {
      return LOCK_ERROR_FIELD_SIZE;
    }
    bytes key = take(&field, size.key);
    preimage[preimage_size++] = flags & 0xfe;
    append(key);
    if (flags % 2) {
      add_claim(expected, set, key, take(&field, size.signature));
      required_signers += i < r;
    }
  }
  if (field.size) return LOCK_ERROR_FIELD_SIZE;
  hash_preimage(expected->args, "ckb-sphincs+-sct");
  if (args_differ(expected, tx)) return LOCK_ERROR_KEY_MISMATCH;
  if (required_signers != r) return LOCK_ERROR_REQUIRED_KEY;
  return expected->claim_count == m ? LOCK_OK : LOCK_ERROR_SIGNATURE_COUNT;
}

static lock_status read_spend(expectation *expected, const transaction *tx,
                              const char *set) {
  if (tx->args.size != 32) return LOCK_ERROR_ARGS_SIZE;
  if (tx->group[0] >= tx->witness_count) return LOCK_ERROR_WITNESS_MISSING;
  bytes raw = tx->witnesses[tx->group[0]];
  mol_seg_t witness = {(uint8_t *)raw.data, (mol_num_t)raw.size};
  if (MolReader_WitnessArgs_verify(&witness, false) != MOL_OK) {
    return LOCK_ERROR_WITNESS_MALFORMED;
  }
  mol_seg_t lock = MolReader_WitnessArgs_get_lock(&witness);
  if (MolReader_BytesOpt_is_none(&lock)) return LOCK_ERROR_FIELD_MISSING;
  bytes field = bytes_of(MolReader_Bytes_raw_bytes(&lock));

  if (set) {
    sighash_all(expected->message + 2, tx, raw, field);
    return read_single_key(expected, tx, field, set);
  }
  tx_message_all(expected->message + 2, tx, &witness);
  return read_multisig(expected, tx, field);
}

void predict(expectation *expected, const transaction *tx, const char *set) {
  memset(expected, 0, sizeof *expected);
  expected->status = read_spend(expected, tx, set);
}
