// One task attempt's side of a write.

#include <stdlib.h>

#include "build.h"
#include "faults.h"
#include "handle.h"
#include "inputs.h"
#include "journal.h"
#include "source.h"
#include "store.h"

#define KIND "data_writer"

struct DataWriter {
  Handle handle;
  Task task;
  Digits attempt;
  const ArrowSchema* schema;
  ArrowArray* kept;
  size_t kept_count;
};

bool data_writer_create(Options state, int32_t partition, int64_t attempt, int64_t epoch, Task task,
                        DataWriter** out) {
  Options options = options_with(state, PARTITION, DIGITS(partition));
  RECORD(options, "create_data_writer", DIGITS(attempt), DIGITS(partition), DIGITS(epoch));
  RECORD(options, "written_by", DIGITS(test_library_build()));
  if (asked_to_fail(options, "create_data_writer")) return false;
  *out = handle_create(sizeof **out, KIND, "create_data_writer", options);
  if (*out != NULL) {
    (*out)->task = task;
    (*out)->attempt = digits(attempt);
    store_begin_attempt(options, DIGITS(attempt));
  }
  return true;
}

void data_writer_set_schema(DataWriter* writer, ArrowSchema* schema) {
  writer->schema = schema_copy(schema);
  accept_schema(writer->handle.options, "data_writer_schema", schema);
}

// Checks the task and records the call.
static Options enter(DataWriter* writer, const char* function) {
  Options options = writer->handle.options;
  writer->task.check(options, writer->task.context);
  RECORD(options, function, writer->attempt.text,
         task_is_interrupted(writer->task) ? "interrupted" : "running");
  return options;
}

static void record_batch(DataWriter* writer, const ArrowArray* batch) {
  char* path = record_array(writer->handle.options, writer->schema, batch);
  RECORD(writer->handle.options, "batch", writer->attempt.text, path);
  free(path);
}

bool data_writer_write(DataWriter* writer, ArrowArray* batch) {
  Options options = enter(writer, "write");
  EXPECT(options, writer->handle.step == ANY_STEP && batch->null_count == 0);
  store_write(options, writer->attempt.text, batch);
  if (option(options, "keep_batches") != NULL) {
    writer->kept = realloc(writer->kept, (writer->kept_count + 1) * sizeof *batch);
    writer->kept[writer->kept_count++] = *batch;
    batch->release = NULL;
  } else {
    record_batch(writer, batch);
    move_array_if_asked(options, batch);
  }
  return call_begin(&writer->handle, KIND, "write", ANY_STEP) &&
         call_end(&writer->handle, block_if_asked(options, "write", writer->task));
}

bool data_writer_commit(DataWriter* writer, const char** message) {
  Options options = enter(writer, "commit_data_writer");
  if (!option_is(options, "no_result", "commit_data_writer")) *message = writer->attempt.text;
  store_commit_attempt(options, writer->attempt.text);
  return call_commit(&writer->handle, KIND, "commit_data_writer");
}

bool data_writer_abort(DataWriter* writer) {
  enter(writer, "abort_data_writer");
  return call_abort(&writer->handle, KIND, "abort_data_writer");
}

static void* record_and_release_kept(void* argument) {
  DataWriter* writer = argument;
  for (size_t i = 0; i < writer->kept_count; i++) record_batch(writer, &writer->kept[i]);
  for (size_t i = 0; i < writer->kept_count; i++) writer->kept[i].release(&writer->kept[i]);
  writer->kept_count = 0;
  return NULL;
}

void data_writer_close(DataWriter* writer) {
  Options options = enter(writer, "close_data_writer");
  derail_if_asked(options, "close_data_writer");
  EXPECT(options, writer->handle.step == FINISHED);
  run_where_asked(options, record_and_release_kept, writer);
  handle_close(&writer->handle, KIND);
}
