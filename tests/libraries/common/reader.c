// Plans a batch read.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "faults.h"
#include "handle.h"
#include "inputs.h"
#include "journal.h"
#include "script.h"
#include "source.h"

struct Reader {
  Handle handle;
  const ArrowSchema* schema;
};

// Filters and the limit share a step, because a reader never gets both.
enum { PUSH_DOWN = 1, PRUNE_COLUMNS, PARTITIONS, SERIALIZE };

bool reader_create(Source* source, ArrowSchema* schema, Reader** out) {
  Options options = options_of(source);
  if (!call((Handle*)source, "source", "create_reader", ANY_STEP)) return false;
  *out = handle_create(sizeof **out, "reader", "create_reader", options);
  if (*out != NULL) (*out)->schema = schema_copy(schema);
  accept_schema(options, "create_reader", schema);
  return true;
}

bool reader_push_filters(Reader* reader, const char* const* filters, size_t count, bool* used) {
  Options options = reader->handle.options;
  record_call(options, "push_filters", filters, count);
  EXPECT(options, count > 0);
  for (size_t i = 0; i < count; i++) {
    EXPECT(options, !used[i]);
    used[i] = option_is(options, "use", "all") || option_has(options, "use", DIGITS(i));
  }
  return call(&reader->handle, "reader", "push_filters", PUSH_DOWN);
}

void reader_skip_all(Reader* reader) {
  reader->handle.options = options_with(reader->handle.options, "partitions", "0");
}

bool reader_push_limit(Reader* reader, int32_t limit, bool* applied) {
  Handle* handle = &reader->handle;
  RECORD(handle->options, "push_limit", DIGITS(limit));
  EXPECT(handle->options, !*applied);
  *applied = option(handle->options, "limit") != NULL;
  if (option_is(handle->options, "limit", "apply")) {
    int32_t rows = limit - has_flaw(handle->options, "short_limit");
    handle->options = options_with(handle->options, ROW_LIMIT, DIGITS(rows));
  }
  return call(handle, "reader", "push_limit", PUSH_DOWN);
}

bool reader_prune_columns(Reader* reader, const char* const* names, size_t count) {
  Handle* handle = &reader->handle;
  record_call(handle->options, "prune_columns", names, count);
  if (!call_begin(handle, "reader", "prune_columns", PRUNE_COLUMNS)) return false;

  char* indices;
  size_t length, column_count = reader->schema->n_children;
  FILE* text = open_memstream(&indices, &length);
  bool keeps_all = count == column_count;
  for (size_t i = 0; i < count; i++) {
    size_t index = 0;
    while (index < column_count && strcmp(reader->schema->children[index]->name, names[i])) index++;
    if (index < column_count) {
      fprintf(text, "%zu ", index);
    } else {
      violation(handle->options, "prune_columns", "names a column that is not in the schema");
    }
    keeps_all &= index == i;
  }
  fclose(text);
  // With all columns kept the script passes untouched, even one whose columns are at fault.
  if (!keeps_all && !option_is(handle->options, "prune", "no")) {
    handle->options = options_with(handle->options, PRUNED_COLUMNS, indices);
  }
  free(indices);
  return call_end(handle, true);
}

bool reader_partitions(Reader* reader, int64_t* count) {
  Handle* handle = &reader->handle;
  record_call(handle->options, "partitions", NULL, 0);
  if (has_flaw(handle->options, "local_state")) {
    handle->options = options_with(handle->options, PLANNER, DIGITS(getpid()));
  }
  return call_begin(handle, "reader", "partitions", PARTITIONS) &&
         call_end(handle, script_count_partitions(handle->options, count));
}

bool reader_serialize(Reader* reader) {
  EXPECT(reader->handle.options, reader->handle.step == PARTITIONS);
  return call(&reader->handle, "reader", "serialize_reader", SERIALIZE);
}

bool reader_close(Reader* reader) {
  handle_close(&reader->handle, "reader");
  return !asked_to_fail(reader->handle.options, "close_reader");
}
