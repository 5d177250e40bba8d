/*
 * The signing messages. Each writes LOCK_HASH_SIZE bytes, and reads a
 * transaction of any size in fixed memory. `witness` is the group's first.
 */
#ifndef CKB_LOCK_MESSAGE_H
#define CKB_LOCK_MESSAGE_H

#include "ckb/witness.h"

/* The message of CKB's default lock; see ckb-sphincsplus-lock.c. */
lock_status lock_message_sighash_all(uint8_t *message,
                                     const lock_witness *witness);

/* CKB_TX_MESSAGE_ALL; see ckb-all-in-one-lock.c. */
lock_status lock_message_tx_all(uint8_t *message, const lock_witness *witness);

#endif
