#include "options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Options options_copy(const void* packed, size_t length) {
  return (Options){memcpy(malloc(length + 1), packed, length), length};
}

Options options_with(Options options, const char* key, const char* value) {
  size_t length = options.length + strlen(key) + 1 + strlen(value) + 1;
  char* packed = malloc(length);
  if (options.length > 0) memcpy(packed, options.packed, options.length);
  strcpy(stpcpy(packed + options.length, key) + 1, value);
  return (Options){packed, length};
}

const char* option(Options options, const char* key) {
  for (size_t at = 0; at < options.length;) {
    const char* name = options.packed + at;
    const char* value = name + strlen(name) + 1;
    if (strcmp(name, key) == 0) return value;
    at += strlen(name) + 1 + strlen(value) + 1;
  }
  return NULL;
}

bool option_is(Options options, const char* key, const char* value) {
  const char* actual = option(options, key);
  return actual != NULL && strcmp(actual, value) == 0;
}

int64_t option_number(Options options, const char* key, int64_t fallback) {
  const char* text = option(options, key);
  return text != NULL ? strtoll(text, NULL, 10) : fallback;
}

bool option_has(Options options, const char* key, const char* item) {
  for (const char* at = option(options, key); at != NULL && *at != 0; at += strspn(at, ",")) {
    size_t length = strcspn(at, ",");
    if (length == strlen(item) && strncmp(at, item, length) == 0) return true;
    at += length;
  }
  return false;
}

Digits digits(int64_t number) {
  Digits result;
  snprintf(result.text, sizeof result.text, "%" PRId64, number);
  return result;
}
