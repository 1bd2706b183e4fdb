#include "source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "handle.h"
#include "journal.h"
#include "script.h"

struct Source {
  Handle handle;
};

struct Reader {
  Handle handle;
  size_t column_count;
  char* column_names[];
};

enum ReaderStep { PRUNE_COLUMNS = 1, PARTITIONS, SERIALIZE };

// Writes `name format`, then `?` if nullable, then any children in angle brackets.
static void describe(FILE* text, const ArrowSchema* field) {
  fprintf(text, "%s %s%s", field->name, field->format,
          field->flags & ARROW_FLAG_NULLABLE ? "?" : "");
  for (int64_t i = 0; i < field->n_children; i++) {
    fputs(i == 0 ? "<" : ", ", text);
    describe(text, field->children[i]);
  }
  if (field->n_children > 0) fputc('>', text);
}

void accept_schema(Options options, const char* function, ArrowSchema* schema) {
  EXPECT(options, schema->release != NULL && strcmp(schema->format, "+s") == 0);
  size_t count = schema->n_children;
  char** columns = calloc(count + 1, sizeof *columns);
  for (size_t i = 0, length; i < count; i++) {
    FILE* text = open_memstream(&columns[i], &length);
    describe(text, schema->children[i]);
    fclose(text);
  }
  record_call(options, function, (const char* const*)columns, count);
  for (size_t i = 0; i < count; i++) free(columns[i]);
  free(columns);

  if (option(options, "move_inputs") != NULL) {
    ArrowSchema moved = *schema;
    schema->release = NULL;
    moved.release(&moved);
  }
}

bool source_create(const char* name, Options options, Source** out) {
  const char** arguments = calloc(options.length + 1, sizeof *arguments);
  size_t count = 0;
  arguments[count++] = name;
  for (size_t at = 0; at < options.length; at += strlen(options.packed + at) + 1) {
    arguments[count++] = options.packed + at;
  }
  record_call(options, "create", arguments, count);
  free(arguments);

  if (asked_to_fail(options, "create")) return false;
  if (!option_is(options, "null_handle", "create")) {
    *out = handle_open(sizeof **out, "source", options);
  }
  return true;
}

Options source_options(const Source* source) { return source->handle.options; }

bool source_schema(Source* source, ArrowSchema* out) {
  record_call(source->handle.options, "schema", NULL, 0);
  if (!call_begin(&source->handle, "source", "schema", ANY_STEP)) return false;
  Script script;
  if (!script_load(source->handle.options, &script)) return call_end(&source->handle, false);
  if (!option_is(script.options, "null_handle", "schema")) {
    script_export_schema(&script, script.inferred_schema, out);
  }
  script_free(&script);
  return call_end(&source->handle, true);
}

bool source_create_reader(Source* source, ArrowSchema* schema, Reader** out) {
  Options options = source->handle.options;
  if (!call_begin(&source->handle, "source", "create_reader", ANY_STEP)) return false;
  if (!option_is(options, "null_handle", "create_reader")) {
    size_t count = schema->n_children;
    Reader* reader = handle_open(sizeof *reader + count * sizeof(char*), "reader", options);
    reader->column_count = count;
    for (size_t i = 0; i < count; i++) reader->column_names[i] = strdup(schema->children[i]->name);
    *out = reader;
  }
  accept_schema(options, "create_reader", schema);
  return call_end(&source->handle, true);
}

void source_close(Source* source) { handle_close(&source->handle, "source"); }

Options reader_options(const Reader* reader) { return reader->handle.options; }

bool reader_prune_columns(Reader* reader, const char* const* names, size_t count) {
  Handle* handle = &reader->handle;
  record_call(handle->options, "prune_columns", names, count);
  if (!call_begin(handle, "reader", "prune_columns", PRUNE_COLUMNS)) return false;

  char* indices;
  size_t length;
  FILE* text = open_memstream(&indices, &length);
  bool keeps_all = count == reader->column_count;
  for (size_t i = 0; i < count; i++) {
    size_t index = 0;
    while (index < reader->column_count && strcmp(reader->column_names[index], names[i])) index++;
    if (index < reader->column_count) {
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
  if (!call_begin(handle, "reader", "partitions", PARTITIONS)) return false;
  Script script;
  if (!script_load(handle->options, &script)) return call_end(handle, false);
  *count = option_number(handle->options, "partitions", script.partition_count);
  script_free(&script);
  return call_end(handle, true);
}

bool reader_serialize(Reader* reader) {
  EXPECT(reader->handle.options, reader->handle.step == PARTITIONS);
  return call_begin(&reader->handle, "reader", "serialize_reader", SERIALIZE) &&
         call_end(&reader->handle, true);
}

bool reader_close(Reader* reader) {
  handle_close(&reader->handle, "reader");
  return !asked_to_fail(reader->handle.options, "close_reader");
}
