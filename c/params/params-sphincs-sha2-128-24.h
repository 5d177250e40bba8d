/* slh-dsa-sha2-128-24. Upstream's params.h finds this file by its name. */
#include "limited-use.h"
#include "sha2_offsets.h"

/* With n = 16, every hash is SHA-256. */
#define SPX_SHA512 0
