// With the option `store`, a table of one bigint column in that file: commits change it, and reads
// give it. Without the option these do nothing.
#pragma once

#include "arrow.h"
#include "options.h"

void store_begin(Options options, bool truncate);
// An attempt's id is also its commit message. The query's id is NULL in a batch write.
void store_begin_attempt(Options options, const char* attempt);
void store_write(Options options, const char* attempt, const ArrowArray* batch);
void store_commit_attempt(Options options, const char* attempt);
void store_commit(Options options, bool truncate, const char* query_id, int64_t epoch,
                  const char* const* attempts, size_t count);
void store_abort(Options options, const char* const* attempts, size_t count);

// Puts the table's rows in place of those of a batch with one column.
void store_read(Options options, ArrowArray* batch);
