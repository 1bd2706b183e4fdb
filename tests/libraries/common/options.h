// The options of a source. Their packed form is also the state that a reader hands to its tasks.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Keys and values in turn, each ended by NUL. Immutable and never freed, so it is copied freely.
typedef struct {
  const char* packed;
  size_t length;
} Options;

Options options_copy(const void* packed, size_t length);
Options options_with(Options options, const char* key, const char* value);

// NULL if the option is not set.
const char* option(Options options, const char* key);
bool option_is(Options options, const char* key, const char* value);
int64_t option_number(Options options, const char* key, int64_t fallback);
// Whether the option is a comma-separated list with this item.
bool option_has(Options options, const char* key, const char* item);

typedef struct {
  char text[24];
} Digits;

Digits digits(int64_t number);

// Lives to the end of the expression.
#define DIGITS(number) (digits(number).text)
