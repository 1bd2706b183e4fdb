// The driver's side of a write.

#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "handle.h"
#include "inputs.h"
#include "journal.h"
#include "source.h"
#include "store.h"

struct Writer {
  Handle handle;
  bool truncate;
  // Never freed.
  const char* query_id;
};

enum { SERIALIZE = 1 };

bool writer_create(Source* source, ArrowSchema* schema, bool truncate, const char* query_id,
                   Writer** out) {
  Options options = options_of(source);
  RECORD(options, "create_writer", truncate ? "truncate" : "append", query_id);
  if (!call((Handle*)source, "source", "create_writer", ANY_STEP)) return false;
  *out = handle_create(sizeof **out, "writer", "create_writer", options);
  if (*out != NULL) {
    (*out)->truncate = truncate;
    (*out)->query_id = query_id != NULL ? strdup(query_id) : NULL;
  }
  store_begin(options, truncate);
  accept_schema(options, "writer_schema", schema);
  return true;
}

bool writer_serialize(Writer* writer) {
  return call(&writer->handle, "writer", "serialize_writer", SERIALIZE);
}

static void record_finish(Writer* writer, const char* function, int64_t epoch,
                          const char* const* messages, size_t count) {
  Digits epoch_digits = digits(epoch);
  const char** arguments = calloc(count + 1, sizeof *arguments);
  arguments[0] = epoch_digits.text;
  for (size_t i = 0; i < count; i++) arguments[i + 1] = messages[i];
  record_call(writer->handle.options, function, arguments, count + 1);
  free(arguments);
}

bool writer_commit(Writer* writer, int64_t epoch, const char* const* messages, size_t count) {
  record_finish(writer, "commit", epoch, messages, count);
  for (size_t i = 0; i < count; i++) EXPECT(writer->handle.options, messages[i] != NULL);
  if (!call_commit(&writer->handle, "writer", "commit")) return false;
  store_commit(writer->handle.options, writer->truncate, writer->query_id, epoch, messages, count);
  return true;
}

bool writer_abort(Writer* writer, int64_t epoch, const char* const* messages, size_t count) {
  record_finish(writer, "abort", epoch, messages, count);
  store_abort(writer->handle.options, messages, count);
  return call_abort(&writer->handle, "writer", "abort");
}

bool writer_close(Writer* writer) {
  Handle* handle = &writer->handle;
  record_call(handle->options, "close_writer", NULL, 0);
  EXPECT(handle->options,
         handle->step == FINISHED || (handle->step == SERIALIZE && handle->failed));
  handle_close(handle, "writer");
  return !asked_to_fail(handle->options, "close_writer");
}
