/*
 * The single-key lock, built once for each parameter set. H is BLAKE2b-256
 * personalised with "ckb-default-hash", and integers are little endian.
 *
 * args     H(public key), exactly 32 bytes.
 * witness  The group's first witness is a WitnessArgs whose lock field is
 *          exactly public key || signature.
 * message  H over the transaction hash, then u64 length || bytes of
 *          1. that witness, with the content of its lock field zeroed;
 *          2. the group's other witnesses, where they exist;
 *          3. every witness at or past the number of inputs.
 *
 * The exit codes are in ckb/errors.h.
 */
#include "ckb-sphincsplus.h"
#include "ckb/args.h"
#include "ckb/message.h"
#include "ckb/witness.h"

static uint8_t
    field[CKB_SPHINCS_MAX_PUBLIC_KEY_SIZE + CKB_SPHINCS_MAX_SIGNATURE_SIZE];

static lock_status load_field(lock_span span) {
  size_t size = ckb_sphincs.public_key_size + ckb_sphincs.signature_size;
  if (span.end - span.start != size) {
    return LOCK_ERROR_FIELD_SIZE;
  }
  return lock_witness_take(&span, field, size);
}

static lock_status check_public_key(const lock_args *args) {
  lock_hash hash;
  lock_hash_init(&hash, LOCK_HASH_DEFAULT);
  lock_hash_update(&hash, field, ckb_sphincs.public_key_size);
  return lock_args_match(args, &hash);
}

static lock_status check_signature(const uint8_t *message) {
  return ckb_sphincs.verify(field, message, field + ckb_sphincs.public_key_size,
                            ckb_sphincs.signature_size)
             ? LOCK_OK
             : LOCK_ERROR_SIGNATURE;
}

int main(void) {
  lock_args args;
  lock_witness witness;
  uint8_t message[CKB_SPHINCS_MESSAGE_SIZE];

  lock_status status = lock_args_load(&args);
  if (status == LOCK_OK) status = lock_witness_parse(&witness);
  if (status == LOCK_OK) status = load_field(witness.lock);
  if (status == LOCK_OK) status = check_public_key(&args);
  if (status == LOCK_OK) status = lock_message_sighash_all(message, &witness);
  if (status == LOCK_OK) status = check_signature(message);
  return (int)status;
}
