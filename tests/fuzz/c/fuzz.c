#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ckb/hash.h"

void hash_parts(uint8_t *digest, const char *personal, const bytes *parts,
                size_t count) {
  lock_hash hash;
  lock_hash_init(&hash, personal);
  for (size_t i = 0; i < count; i++) {
    lock_hash_update(&hash, parts[i].data, parts[i].size);
  }
  lock_hash_final(&hash, digest);
}

/* The build writes this list, as SET(symbol, "name") for each set. */
#define SET(symbol, name) extern const ckb_sphincs_scheme symbol;
#include "sets.inc"
#undef SET

named_set set_by_number(uint8_t number) {
#define SET(symbol, name) {name, &symbol},
  static const named_set sets[SET_COUNT] = {
#include "sets.inc"
  };
  return sets[number % SET_COUNT];
}

static bool is_genuine(const bytes *parts, size_t count) {
  enum { MAX_DIGESTS = 1024 };
  static uint8_t digests[MAX_DIGESTS][LOCK_HASH_SIZE];
  static size_t known;
  if (!known) {
    const char *path = getenv("FUZZ_GENUINE");
    FILE *file = fopen(path ? path : "", "rb");
    if (!file) {
      perror("$FUZZ_GENUINE");
      abort();
    }
    known = fread(digests, LOCK_HASH_SIZE, MAX_DIGESTS, file);
    REQUIRE(fclose(file) == 0 && known > 0 && known < MAX_DIGESTS);
  }

  uint8_t digest[LOCK_HASH_SIZE];
  hash_parts(digest, LOCK_HASH_DEFAULT, parts, count);
  for (size_t i = 0; i < known; i++) {
    if (memcmp(digests[i], digest, sizeof digest) == 0) {
      return true;
    }
  }
  return false;
}

bool is_genuine_claim(const claim *checked) {
  bytes name = {(const uint8_t *)checked->set, strlen(checked->set)};
  bytes parts[] = {name, checked->key, checked->message, checked->signature};
  return is_genuine(parts, sizeof parts / sizeof parts[0]);
}

bool is_genuine_input(bytes input) { return is_genuine(&input, 1); }
