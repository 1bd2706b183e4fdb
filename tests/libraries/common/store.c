#include "store.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "faults.h"

enum { MOST_ROWS = 4096 };

// The suffixes of the table's file, and of that with the rows of all attempts that committed.
#define TABLE ""
#define ALL_ATTEMPTS "all"

static FILE* open_part(Options options, const char* suffix, const char* mode) {
  if (option(options, "store") == NULL) return NULL;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s%s%s", option(options, "store"), *suffix ? "." : "", suffix);
  return fopen(path, mode);
}

static void put(Options options, const char* suffix, const char* mode, const void* rows,
                size_t count) {
  FILE* file = open_part(options, suffix, mode);
  if (file == NULL) return;
  if (count > 0) fwrite(rows, sizeof(int64_t), count, file);
  fclose(file);
}

static size_t get(Options options, const char* suffix, int64_t rows[MOST_ROWS]) {
  FILE* file = open_part(options, suffix, "rbe");
  if (file == NULL) return 0;
  size_t count = fread(rows, sizeof *rows, MOST_ROWS, file);
  fclose(file);
  return count;
}

static void clear(Options options, const char* suffix) { put(options, suffix, "wbe", NULL, 0); }

static void append(Options options, const char* from, const char* to) {
  int64_t rows[MOST_ROWS];
  put(options, to, "abe", rows, get(options, from, rows));
}

void store_begin(Options options, bool truncate) {
  clear(options, ALL_ATTEMPTS);
  if (truncate && has_flaw(options, "early_truncate")) clear(options, TABLE);
}

void store_begin_attempt(Options options, const char* attempt) { clear(options, attempt); }

void store_write(Options options, const char* attempt, const ArrowArray* batch) {
  if (option(options, "store") == NULL) return;
  const char* to = has_flaw(options, "no_staging") ? TABLE : attempt;
  put(options, to, "abe", batch->children[0]->buffers[1], batch->length);
}

void store_commit_attempt(Options options, const char* attempt) {
  append(options, attempt, ALL_ATTEMPTS);
}

static bool is_replay(Options options, const char* query_id, int64_t epoch) {
  if (query_id == NULL || has_flaw(options, "repeats_epochs")) return false;
  char mark[128];
  snprintf(mark, sizeof mark, "%s-%s", has_flaw(options, "ignores_query") ? "" : query_id,
           DIGITS(epoch));
  FILE* first = open_part(options, mark, "wxe");
  return first == NULL || fclose(first) != 0;
}

void store_commit(Options options, bool truncate, const char* query_id, int64_t epoch,
                  const char* const* attempts, size_t count) {
  if (is_replay(options, query_id, epoch)) return;
  if (truncate && !has_flaw(options, "no_truncate")) clear(options, TABLE);
  if (has_flaw(options, "all_attempts")) {
    append(options, ALL_ATTEMPTS, TABLE);
    return;
  }
  for (size_t i = has_flaw(options, "loses_task"); i < count; i++) {
    if (attempts[i] != NULL) append(options, attempts[i], TABLE);
  }
}

void store_abort(Options options, const char* const* attempts, size_t count) {
  if (has_flaw(options, "abort_deletes")) clear(options, TABLE);
  for (size_t i = 0; i < count && has_flaw(options, "abort_publishes"); i++) {
    if (attempts[i] != NULL) append(options, attempts[i], TABLE);
  }
}

void store_read(Options options, ArrowArray* batch) {
  if (option(options, "store") == NULL) return;
  // Never freed.
  int64_t* rows = malloc(MOST_ROWS * sizeof *rows);
  batch->length = batch->children[0]->length = get(options, TABLE, rows);
  batch->children[0]->buffers[1] = rows;
}
