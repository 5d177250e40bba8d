/*
 * The parsers for Frama-C's WP, which shows that no position in the witness
 * wraps around: every span has start <= end. Eva cannot relate two numbers.
 *
 * WP proves each contract here whose function has a body. It takes memory.c's
 * word that a load stays inside its buffer.
 *
 * A contract follows the code, as a second declaration of its function.
 */
#include "ckb/args.h"
#include "ckb/message.h"
#include "sets.h"

/* clang-format off */
#define ORDERED(span) ((span).start <= (span).end)
/*
 * WP keeps each type of integer in a memory of its own, so this names every type
 * that is loaded. No buffer has more elements, but the signature's, which the
 * parsers never read.
 */
#define BUFFER(out) ((uint8_t *)out)[0 .. 63], ((uint32_t *)out)[0 .. 4]
#define EMPTY_OR_HAS_LENGTH(span) \
  ((span).start == (span).end || (span).start + 4 <= (span).end)
#define IS_READ(key) (ORDERED((key).rest) && (key).scheme != \null)
#define KEYS_ARE_READ(count) \
  (\forall integer k; 0 <= k < count ==> IS_READ(keys[k]))
#define APART(p, q) (\base_addr((char *)p) != \base_addr((char *)q))

#define EACH_FIELD \
  loop invariant 0 <= i <= 3 && (i > 0 ==> EMPTY_OR_HAS_LENGTH(fields[0])); \
  loop assigns i;
#define EACH_KEY \
  loop invariant 0 <= i <= 255 && ORDERED(field); \
  loop invariant status == LOCK_OK ==> KEYS_ARE_READ(i);
#define EACH_SIGNER \
  loop invariant 0 <= signers <= i <= 255; \
  loop assigns i, signers;
#define EACH_SIGNATURE \
  loop invariant status == LOCK_OK ==> KEYS_ARE_READ(header.key_count);
#define THE_VERIFIER calls verify;
#include "parsers.c"

/* What the parsers call. */

/*@ assigns *size, BUFFER(out); */
int ckb_load_witness(void *out, uint64_t *size, size_t offset, size_t index,
                     size_t source);
/*@ assigns *hash; */
void lock_hash_init(lock_hash *hash, const char *personal);
/*@ assigns *hash; */
void lock_hash_update(lock_hash *hash, const void *data, size_t size);
/*@ assigns *args; */
lock_status lock_args_load(lock_args *args);
/*@ assigns *hash; */
lock_status lock_args_match(const lock_args *args, lock_hash *hash);
/*@ assigns message[0 .. 31]; */
lock_status lock_message_tx_all(uint8_t *message, const lock_witness *witness);
/*@ assigns \nothing; */
bool verify(const uint8_t *public_key, const uint8_t *message,
            const uint8_t *signature, size_t size);

/* c/ckb/witness.c */

/*@ requires ORDERED(*span) && APART(span, out);
    assigns span->start, BUFFER(out);
    ensures \old(span->start) <= span->start <= span->end == \old(span->end);
    ensures \result == LOCK_OK ==> span->start == \old(span->start) + size; */
lock_status lock_witness_take(lock_span *span, void *out, size_t size);

/*@ requires ORDERED(field);
    assigns \nothing;
    ensures \result == LOCK_OK ==> EMPTY_OR_HAS_LENGTH(field); */
static lock_status check_optional_bytes(lock_span field);

/*@ ensures \result == LOCK_OK ==>
      20 == witness->lock.start <= witness->lock.end ==
      witness->input_type.start <= witness->input_type.end ==
      witness->output_type.start <= witness->output_type.end <= UINT32_MAX; */
lock_status lock_witness_parse(lock_witness *witness);

/* c/ckb-all-in-one-lock.c */

/*@ requires ORDERED(*field) && \valid(field);
    requires APART(field, configuration) && APART(field, &header);
    ensures ORDERED(*field); */
static lock_status read_header(lock_span *field, lock_hash *configuration);

/*@ requires ORDERED(*field) && \valid(field) && APART(field, configuration);
    requires APART(field, &keys[0]) && APART(configuration, &keys[0]);
    requires \valid(key) && !APART(key, &keys[0]);
    ensures ORDERED(*field) && (\result == LOCK_OK ==> IS_READ(*key));
    ensures \forall integer k; 0 <= k < 255 && \separated(key, &keys[k]) ==>
      \old(IS_READ(keys[k])) ==> IS_READ(keys[k]); */
static lock_status read_key(lock_span *field, lock_hash *configuration,
                            multisig_key *key);

/*@ requires ORDERED(field);
    ensures \result == LOCK_OK ==> KEYS_ARE_READ(header.key_count); */
static lock_status read_configuration(lock_span field, const lock_args *args);

/*@ assigns \nothing; */
static lock_status check_signers(void);

/* memory.c proves what is admitted. */
/*@ admit requires key->scheme->verify == verify;
    requires \valid(key) && IS_READ(*key) && !APART(key, &keys[0]);
    ensures header.key_count == \old(header.key_count);
    ensures \forall integer k; 0 <= k < 255 ==>
      key == &keys[k] || \separated(key, &keys[k]) ==>
      \old(IS_READ(keys[k])) ==> IS_READ(keys[k]); */
static lock_status check_signature(multisig_key *key, const uint8_t *message);
