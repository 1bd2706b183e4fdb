// A record of what the host did, which tests/support/journal.py reads.
#pragma once

#include <stddef.h>

#include "options.h"

// Appends one line of tab-separated, percent-encoded fields. A NULL path records nothing.
void journal_append(const char* path, const char* const* fields, size_t count);

// Records in the file that the option `journal` names that the host broke a rule.
void violation(Options options, const char* function, const char* rule);

#define EXPECT(options, condition) \
  ((condition) ? (void)0 : violation(options, __func__, "expected " #condition))
