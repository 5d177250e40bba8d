#include "transaction.h"

#include <string.h>

enum { END, LITERAL, FILLER, TABLE, TAGS };
enum { MAX_CONTENT = 600000, TABLE_HEADER_SIZE = 16, NUMBER_SIZE = 4 };

/* Pieces stop at MAX_CONTENT. The rest is for the tables' own numbers. */
static uint8_t arena[MAX_CONTENT + 32 * (2 * MAX_INPUTS + MAX_WITNESSES + 1)];
static size_t used;

static void put_number(size_t at, size_t number) {
  memcpy(arena + at, &(uint32_t){(uint32_t)number}, NUMBER_SIZE);
}

/* Its period is odd, so a chunk that is loaded from a wrong offset differs. */
static bytes filler(size_t size) {
  enum { PERIOD = 251 };
  static uint8_t pattern[UINT16_MAX + PERIOD];
  static size_t ready;
  for (; ready < sizeof pattern; ready++) {
    pattern[ready] = (uint8_t)(ready % PERIOD);
  }
  return (bytes){pattern + used % PERIOD, size};
}

static void add_pieces(bytes *input) {
  for (int tag = 0; (tag = take_byte(input) % TAGS) != END;) {
    size_t size = take_byte(input);
    size += 256 * (size_t)take_byte(input);
    bytes piece = tag == LITERAL ? take(input, size) : filler(size);
    if (used + piece.size <= MAX_CONTENT) {
      memcpy(arena + used, piece.data, piece.size);
      used += piece.size;
    }
  }
}

static void add_table(bytes *input) {
  size_t table = used;
  used += TABLE_HEADER_SIZE;
  for (size_t field = 1; field <= 3; field++) {
    size_t start = used;
    put_number(table + field * NUMBER_SIZE, start - table);
    if (take_byte(input) % 2) {
      used += NUMBER_SIZE;
      add_pieces(input);
      put_number(start, used - start - NUMBER_SIZE);
    }
  }
  put_number(table, used - table);
}

static bytes item(bytes *input) {
  size_t start = used;
  if (input->size && input->data[0] % TAGS == TABLE) {
    take_byte(input);
    add_table(input);
  } else {
    add_pieces(input);
  }
  return (bytes){arena + start, used - start};
}

transaction *decode_transaction(bytes input) {
  static transaction tx;
  used = 0;
  for (size_t i = 0; i < sizeof tx.hash; i++) {
    tx.hash[i] = take_byte(&input);
  }
  tx.args = item(&input);
  tx.input_count = 1 + (size_t)take_byte(&input);
  tx.group_size = 0;
  for (size_t i = 0; i < tx.input_count; i++) {
    bool last_chance = i + 1 == tx.input_count && !tx.group_size;
    if (take_byte(&input) % 2 || last_chance) {
      tx.group[tx.group_size++] = i;
    }
    tx.cells[i] = item(&input);
    tx.cell_data[i] = item(&input);
  }
  tx.witness_count = 0;
  while (input.size && tx.witness_count < MAX_WITNESSES) {
    tx.witnesses[tx.witness_count++] = item(&input);
  }
  return &tx;
}
