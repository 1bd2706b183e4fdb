// A record of what the host did, which tests/support/journal.py reads.
#pragma once

#include <stddef.h>

#include "options.h"

// Appends one line of tab-separated, percent-encoded fields. A NULL path records nothing.
void journal_append(const char* path, const char* const* fields, size_t count);

// These record in the file that the option `journal` names. An argument may be NULL.
void record_call(Options options, const char* function, const char* const* arguments, size_t count);

#define RECORD(options, function, ...)                         \
  record_call(options, function, (const char*[]){__VA_ARGS__}, \
              sizeof((const char*[]){__VA_ARGS__}) / sizeof(const char*))

// The host broke a rule.
void violation(Options options, const char* function, const char* rule);

#define EXPECT(options, condition) \
  ((condition) ? (void)0 : violation(options, __func__, "expected " #condition))

// Writes the path of a file that belongs to the journal to a buffer of PATH_MAX bytes.
void beside_journal(Options options, const char* suffix, char* path);
