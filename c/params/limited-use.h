/*
 * What the two limited-use sets share, under the names of upstream's parameter
 * headers. Those allow only w = 16 and w = 256, so these sets need their own.
 */
#ifndef CKB_SPHINCS_LIMITED_USE_PARAMS_H
#define CKB_SPHINCS_LIMITED_USE_PARAMS_H

#define CKB_SPHINCS_LIMITED_USE 1

#define SPX_N 16
#define SPX_TREE_HEIGHT 22
#define SPX_FORS_HEIGHT 24
#define SPX_FORS_TREES 6
#define SPX_WOTS_LOGW 2

/*
 * There is one layer. Only upstream's hash_message is compiled with two, for
 * the reason in ../limited-use.c.
 */
#ifdef CKB_SPHINCS_TWO_LAYERS
#define SPX_D 2
#else
#define SPX_D 1
#endif

#define SPX_ADDR_BYTES 32
#define SPX_FULL_HEIGHT (SPX_D * SPX_TREE_HEIGHT)

#define SPX_WOTS_W (1 << SPX_WOTS_LOGW)
#define SPX_WOTS_LEN1 (8 * SPX_N / SPX_WOTS_LOGW)
/* The checksum is at most 64 * 3 = 192, which has four digits in base 4. */
#define SPX_WOTS_LEN2 4
#define SPX_WOTS_LEN (SPX_WOTS_LEN1 + SPX_WOTS_LEN2)
#define SPX_WOTS_BYTES (SPX_WOTS_LEN * SPX_N)

#define SPX_FORS_MSG_BYTES (SPX_FORS_TREES * SPX_FORS_HEIGHT / 8)
#define SPX_FORS_BYTES (SPX_FORS_TREES * (1 + SPX_FORS_HEIGHT) * SPX_N)

#define SPX_BYTES \
  (SPX_N + SPX_FORS_BYTES + SPX_D * SPX_WOTS_BYTES + SPX_FULL_HEIGHT * SPX_N)
#define SPX_PK_BYTES (2 * SPX_N)
#define SPX_SK_BYTES (4 * SPX_N)

#endif
