/* The 12 sets, with the sizes of FIPS 205, table 2, and one verifier. */
#include "ckb-sphincsplus.h"

bool verify(const uint8_t *public_key, const uint8_t *message,
            const uint8_t *signature, size_t size);

#define SETS(size, key, signature)                                         \
  const ckb_sphincs_scheme slh_dsa_sha2_##size = {key, signature, verify}; \
  const ckb_sphincs_scheme slh_dsa_shake_##size = {key, signature, verify}
SETS(128s, 32, 7856);
SETS(128f, 32, 17088);
SETS(192s, 48, 16224);
SETS(192f, 48, 35664);
SETS(256s, 64, 29792);
SETS(256f, 64, 49856);
