/*
 * The all-in-one lock for Frama-C's Eva, which follows `main` for every witness
 * and shows that no access leaves its object or reads an unset value.
 *
 * What the parsers call is replaced here by anything that it could do. Each
 * load may even see another witness.
 */
#include <__fc_builtin.h>

#include "sets.h"

#define EACH_FIELD loop unroll 4;
#define EACH_KEY loop unroll 256;
#define EACH_SIGNER loop unroll 256;
#define EACH_SIGNATURE loop unroll 256;
#define THE_VERIFIER assert key->scheme->verify == verify;
#include "parsers.c"

/* spans.c proves this. */
/*@ admit requires key->scheme != \null; */
static lock_status check_signature(multisig_key *key, const uint8_t *message);

static volatile uint64_t anything;

static lock_status any_status(void) {
  return anything ? LOCK_OK : LOCK_ERROR_SYSCALL;
}

int ckb_load_witness(void *out, uint64_t *size, size_t offset, size_t index,
                     size_t source) {
  if (anything) {
    return Frama_C_interval(1, 255);
  }
  uint64_t room = *size;
  /*@ assert \valid((char *)out + (0 .. room - 1)); */
  /* To C, all of `keys` is one object. */
  /*@ assert \base_addr(out) != \base_addr(&keys[0]) ||
             room <= sizeof(keys[0].public_key); */
  *size = anything;
  if (room != sizeof((lock_witness *)0)->head) {
    /* Every other buffer is set beforehand, so a short load changes less. */
    /*@ assert \initialized((char *)out + (0 .. room - 1)); */
    Frama_C_make_unknown(out, room);
  } else if (*size >= TABLE_HEADER_SIZE) {
    /* Leaving the rest of the head unset makes any read of it an alarm. */
    Frama_C_make_unknown(out, TABLE_HEADER_SIZE);
  }
  return CKB_SUCCESS;
}

void lock_hash_init(lock_hash *hash, const char *personal) {}

void lock_hash_update(lock_hash *hash, const void *data, size_t size) {
  /*@ assert \valid_read((char *)data + (0 .. size - 1)); */
}

lock_status lock_args_load(lock_args *args) { return any_status(); }

lock_status lock_args_match(const lock_args *args, lock_hash *hash) {
  return any_status();
}

lock_status lock_message_tx_all(uint8_t *message, const lock_witness *witness) {
  return any_status();
}

bool verify(const uint8_t *public_key, const uint8_t *message,
            const uint8_t *signature, size_t size) {
  /*@ assert \valid_read(public_key + (0 .. sizeof(keys[0].public_key) - 1)); */
  /*@ assert \valid_read(signature + (0 .. size - 1)); */
  return anything;
}
