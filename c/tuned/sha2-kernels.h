/*
 * The compression functions from gen/sha2.py. States and blocks are bytes in
 * the standard's order, and `out` may equal `state`.
 */
#ifndef TUNED_SHA2_KERNELS_H
#define TUNED_SHA2_KERNELS_H

#include <stdint.h>

void tuned_sha256(void *out, const void *state, const void *block);
void tuned_sha512(void *out, const void *state, const void *block);

extern const uint8_t tuned_sha256_iv[32];
extern const uint8_t tuned_sha512_iv[64];

#endif
