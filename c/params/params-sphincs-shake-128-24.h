/* slh-dsa-shake-128-24. Upstream's params.h finds this file by its name. */
#include "limited-use.h"
#include "shake_offsets.h"
