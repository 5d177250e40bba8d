/* Upstream's `ref` as a firmware that answers the example's requests `k` and
 * `s`, so that one program measures both. */

#include <stddef.h>
#include <stdint.h>

#include "api.h"
#include "randombytes.h"

enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_READ = 6 };
enum { READ_MODE = 0, WRITE_MODE = 4 };

static uintptr_t input, output, entropy;
static uint8_t secret_key[CRYPTO_SECRETKEYBYTES];
static uint8_t signature[CRYPTO_BYTES];

static uintptr_t semihost(uintptr_t call, uintptr_t a, uintptr_t b,
                          uintptr_t c) {
  const uintptr_t arguments[] = {a, b, c};
  register uintptr_t r0 __asm__("r0") = call;
  register const uintptr_t *r1 __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static uintptr_t open_file(const char *name, uintptr_t mode) {
  return semihost(SYS_OPEN, (uintptr_t)name, mode, __builtin_strlen(name));
}

static void receive(uint8_t *bytes, size_t size) {
  semihost(SYS_READ, input, (uintptr_t)bytes, size);
}

static void send_frame(const uint8_t *bytes, size_t size) {
  const uint16_t header = (uint16_t)size;
  semihost(SYS_WRITE, output, (uintptr_t)&header, sizeof header);
  semihost(SYS_WRITE, output, (uintptr_t)bytes, size);
}

static void end_reply(void) {
  const uint8_t empty_frame_and_status[3] = {0};
  semihost(SYS_WRITE, output, (uintptr_t)empty_frame_and_status, 3);
}

void randombytes(unsigned char *x, unsigned long long xlen) {
  semihost(SYS_READ, entropy, (uintptr_t)x, (uintptr_t)xlen);
}

static void make_key(void) {
  uint8_t public_key[CRYPTO_PUBLICKEYBYTES];
  crypto_sign_keypair(public_key, secret_key);
  send_frame(public_key, sizeof public_key);
}

static void sign(void) {
  uint8_t message[UINT8_MAX];
  uint8_t message_size = 0;
  receive(&message_size, 1);
  receive(message, message_size);
  size_t size = 0;
  crypto_sign_signature(signature, &size, message, message_size, secret_key);
  send_frame(signature, size);
}

/* Nothing here reads a static before it writes it, so none is initialised. */
void reset(void) {
  input = open_file(":tt", READ_MODE);
  output = open_file(":tt", WRITE_MODE);
  entropy = open_file("/dev/urandom", READ_MODE);
  for (;;) {
    uint8_t request = 0;
    receive(&request, 1);
    if (request == 'k') {
      make_key();
    } else {
      sign();
    }
    end_reply();
  }
}
