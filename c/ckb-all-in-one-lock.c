/*
 * The k-of-n lock over the 12 FIPS 205 sets, in the format of the
 * quantum-resistant lock on CKB mainnet. H(p, x) is BLAKE2b-256 personalised
 * with p, and integers are little endian.
 *
 * header   80 R M N. M of the N keys sign, the first R of them always.
 *          0 < M <= N and R <= M.
 * args     H("ckb-sphincs+-sct", header || for each key: id << 1 || key).
 * witness  The group's first witness is a WitnessArgs whose lock field is
 *          header || for each key: id << 1 | signed || key || signature if
 *          signed, with exactly M signatures and nothing after the last key.
 * message  H("ckb-sphincs+-msg", ...) over
 *          1. the transaction hash;
 *          2. each input's CellOutput, then u32 length || its data;
 *          and u32 length || bytes of
 *          3. that witness's input_type and output_type, each a raw BytesOpt;
 *          4. the group's other witnesses, where they exist;
 *          5. every witness at or past the number of inputs.
 *
 * The exit codes are in ckb/errors.h.
 */
#include "ckb-sphincsplus.h"
#include "ckb/args.h"
#include "ckb/message.h"
#include "ckb/witness.h"

enum { HEADER_MARK = 0x80, FIRST_SET_ID = 48, SIGNED = 1 };

/* The build gives each set's `ckb_sphincs` one of these names. */
extern const ckb_sphincs_scheme slh_dsa_sha2_128f, slh_dsa_sha2_128s,
    slh_dsa_sha2_192f, slh_dsa_sha2_192s, slh_dsa_sha2_256f, slh_dsa_sha2_256s,
    slh_dsa_shake_128f, slh_dsa_shake_128s, slh_dsa_shake_192f,
    slh_dsa_shake_192s, slh_dsa_shake_256f, slh_dsa_shake_256s;

/* In the order of their ids. */
static const ckb_sphincs_scheme *const schemes[] = {
    &slh_dsa_sha2_128f,  &slh_dsa_sha2_128s,  &slh_dsa_sha2_192f,
    &slh_dsa_sha2_192s,  &slh_dsa_sha2_256f,  &slh_dsa_sha2_256s,
    &slh_dsa_shake_128f, &slh_dsa_shake_128s, &slh_dsa_shake_192f,
    &slh_dsa_shake_192s, &slh_dsa_shake_256f, &slh_dsa_shake_256s,
};

typedef struct {
  uint8_t mark;
  uint8_t required;
  uint8_t threshold;
  uint8_t key_count;
} multisig_header;

typedef struct {
  const ckb_sphincs_scheme *scheme;
  uint8_t public_key[CKB_SPHINCS_MAX_PUBLIC_KEY_SIZE];
  bool has_signed;
  /* Starts at the signature, which is loaded only when its turn comes. */
  lock_span rest;
} multisig_key;

static multisig_header header;
static multisig_key keys[UINT8_MAX];

static lock_status read_header(lock_span *field, lock_hash *configuration) {
  lock_status status = lock_witness_take(field, &header, sizeof header);
  if (status != LOCK_OK) {
    return status;
  }
  if (header.mark != HEADER_MARK || header.threshold == 0 ||
      header.threshold > header.key_count ||
      header.required > header.threshold) {
    return LOCK_ERROR_HEADER;
  }
  lock_hash_update(configuration, &header, sizeof header);
  return LOCK_OK;
}

static lock_status read_key(lock_span *field, lock_hash *configuration,
                            multisig_key *key) {
  uint8_t flags = 0;
  lock_status status = lock_witness_take(field, &flags, sizeof flags);
  if (status != LOCK_OK) {
    return status;
  }
  /* An id below the first wraps around to a large index. */
  size_t index = (size_t)(flags >> 1) - FIRST_SET_ID;
  if (index >= sizeof schemes / sizeof schemes[0]) {
    return LOCK_ERROR_UNKNOWN_SET;
  }
  key->scheme = schemes[index];
  key->has_signed = flags & SIGNED;

  size_t key_size = key->scheme->public_key_size;
  status = lock_witness_take(field, key->public_key, key_size);
  if (status != LOCK_OK) {
    return status;
  }
  flags &= ~SIGNED;
  lock_hash_update(configuration, &flags, sizeof flags);
  lock_hash_update(configuration, key->public_key, key_size);

  key->rest = *field;
  return lock_witness_take(field, NULL,
                           key->has_signed ? key->scheme->signature_size : 0);
}

/* Fills `header` and `keys`, and succeeds only if they hash to `args`. */
static lock_status read_configuration(lock_span field, const lock_args *args) {
  lock_hash configuration;
  lock_hash_init(&configuration, "ckb-sphincs+-sct");
  lock_status status = read_header(&field, &configuration);
  for (size_t i = 0; status == LOCK_OK && i < header.key_count; i++) {
    status = read_key(&field, &configuration, &keys[i]);
  }
  if (status != LOCK_OK) {
    return status;
  }
  if (field.start != field.end) {
    return LOCK_ERROR_FIELD_SIZE;
  }
  return lock_args_match(args, &configuration);
}

static lock_status check_signers(void) {
  size_t signers = 0;
  for (size_t i = 0; i < header.key_count; i++) {
    if (keys[i].has_signed) {
      signers++;
    } else if (i < header.required) {
      return LOCK_ERROR_REQUIRED_KEY;
    }
  }
  return signers == header.threshold ? LOCK_OK : LOCK_ERROR_SIGNATURE_COUNT;
}

static lock_status check_signature(multisig_key *key, const uint8_t *message) {
  static uint8_t signature[CKB_SPHINCS_MAX_SIGNATURE_SIZE];
  size_t size = key->scheme->signature_size;
  lock_status status = lock_witness_take(&key->rest, signature, size);
  if (status != LOCK_OK) {
    return status;
  }
  return key->scheme->verify(key->public_key, message, signature, size)
             ? LOCK_OK
             : LOCK_ERROR_SIGNATURE;
}

int main(void) {
  lock_args args;
  lock_witness witness;
  uint8_t message[CKB_SPHINCS_MESSAGE_SIZE];

  lock_status status = lock_args_load(&args);
  if (status == LOCK_OK) status = lock_witness_parse(&witness);
  if (status == LOCK_OK) status = read_configuration(witness.lock, &args);
  if (status == LOCK_OK) status = check_signers();
  if (status == LOCK_OK) status = lock_message_tx_all(message, &witness);
  for (size_t i = 0; status == LOCK_OK && i < header.key_count; i++) {
    if (keys[i].has_signed) status = check_signature(&keys[i], message);
  }
  return (int)status;
}
