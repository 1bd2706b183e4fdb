// The stream of one partition.

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "faults.h"
#include "handle.h"
#include "journal.h"
#include "script.h"
#include "source.h"
#include "store.h"

enum { ENDLESS_PAUSE_MICROS = 20 * 1000 };

typedef struct {
  Handle handle;
  Task task;
  Script script;
  int64_t partition;
  Cursor next_batch;
  int64_t batches_left;
  int64_t batches_given;
  int64_t rows_left;
  const char* error;
  // How many streams the process had opened, this one included.
  int64_t number;
  // Values of the last batch that the stream's release overwrites.
  int64_t* short_lived;
} Stream;

static _Atomic int64_t streams_opened;

// Changes a batch of bigint columns as the options ask.
static void tamper(Stream* stream, ArrowArray* batch) {
  Options options = stream->handle.options;
  store_read(options, batch);
  if (has_flaw(options, "no_columns_no_rows") && batch->n_children == 0) batch->length = 0;
  if (has_flaw(options, "swaps_pruned") && option(options, PRUNED_COLUMNS) != NULL &&
      batch->n_children == 2) {
    ArrowArray* first = batch->children[0];
    batch->children[0] = batch->children[1];
    batch->children[1] = first;
  }
  if (has_flaw(options, "short_lived_batch") && batch->n_children > 0) {
    const void** values = &batch->children[0]->buffers[1];
    size_t size = batch->length * sizeof(int64_t);
    *values = stream->short_lived = memcpy(malloc(size), *values, size);
  }
  bool rotates = option(options, "shuffle") != NULL && stream->number % 2 == 0;
  for (int64_t i = 0; rotates && i < batch->n_children; i++) {
    int64_t* values = (int64_t*)batch->children[i]->buffers[1];
    int64_t first = values[0];
    memmove(values, values + 1, (batch->length - 1) * sizeof *values);
    values[batch->length - 1] = first;
  }
}

static Stream* checked(ArrowArrayStream* exported) {
  Stream* stream = exported->private_data;
  stream->task.check(stream->handle.options, stream->task.context);
  return stream;
}

static void rewind_partition(Stream* stream) {
  stream->next_batch = script_partition(&stream->script, stream->partition, &stream->batches_left);
}

static int failure(Stream* stream) {
  stream->error = source_last_error();
  return EIO;
}

static int get_schema(ArrowArrayStream* exported, ArrowSchema* out) {
  Stream* stream = checked(exported);
  if (!call_begin(&stream->handle, "stream", "get_schema", ANY_STEP)) return failure(stream);
  script_export_schema(&stream->script, stream->script.stream_schema, out);
  call_end(&stream->handle, true);
  return 0;
}

static int get_next(ArrowArrayStream* exported, ArrowArray* out) {
  Stream* stream = checked(exported);
  Options options = stream->handle.options;
  if (!call_begin(&stream->handle, "stream", "get_next", ANY_STEP)) return failure(stream);
  if (stream->batches_given == option_number(options, "fail_after_batches", -1)) {
    call_end(&stream->handle, fail_with(option(options, "message")));
    return failure(stream);
  }
  if (!block_if_asked(options, "get_next", stream->task)) {
    call_end(&stream->handle, false);
    return failure(stream);
  }
  if (stream->batches_left == 0 && option(options, "endless") != NULL) {
    usleep(ENDLESS_PAUSE_MICROS);
    rewind_partition(stream);
  }
  bool gives_up = option(options, "ignore_interrupt") != NULL && task_is_interrupted(stream->task);
  gives_up |= has_flaw(options, "one_stream_at_a_time") && stream->number != streams_opened;
  if (stream->batches_left == 0 || stream->rows_left == 0 || gives_up) {
    out->release = NULL;
  } else {
    script_export_batch(&stream->script, &stream->next_batch, out);
    tamper(stream, out);
    if (stream->rows_left > 0) {
      if (out->length > stream->rows_left) out->length = stream->rows_left;
      stream->rows_left -= out->length;
    }
    stream->batches_left--;
    stream->batches_given++;
  }
  call_end(&stream->handle, true);
  return 0;
}

static const char* get_last_error(ArrowArrayStream* exported) {
  Stream* stream = checked(exported);
  EXPECT(stream->handle.options, stream->handle.failed && !stream->handle.closed);
  return stream->error;
}

static void release(ArrowArrayStream* exported) {
  Stream* stream = checked(exported);
  derail_if_asked(stream->handle.options, "release");
  if (stream->short_lived != NULL) *stream->short_lived = -1;
  block_if_asked(stream->handle.options, "release", stream->task);
  if (handle_close(&stream->handle, "stream")) script_free(&stream->script);
  exported->release = NULL;
}

bool stream_open(Options state, const void* partition, size_t partition_length, Task task,
                 ArrowArrayStream* out) {
  EXPECT(state, out->release == NULL);
  char* text = strndup(partition, partition_length);
  RECORD(state, "read", text);
  int64_t index = strtoll(text, NULL, 10);
  free(text);
  state = options_with(state, PARTITION, DIGITS(index));

  Script script;
  if (asked_to_fail(state, "read") || !block_if_asked(state, "read", task)) return false;
  if (option_number(state, PLANNER, getpid()) != getpid()) return fail_with("no such plan here");
  if (!script_load(state, &script)) return false;
  Stream* stream = handle_open(sizeof *stream, "stream", state);
  stream->task = task;
  stream->rows_left = option_number(state, ROW_LIMIT, -1);
  stream->script = script;
  stream->number = ++streams_opened;
  stream->partition = has_flaw(state, "unrepeatable") ? stream->number : index;
  rewind_partition(stream);

  *out = (ArrowArrayStream){get_schema, get_next, get_last_error, release, stream};
  if (option_is(state, "null_callback", "get_schema")) out->get_schema = NULL;
  if (option_is(state, "null_callback", "get_next")) out->get_next = NULL;
  if (option_is(state, "null_callback", "get_last_error")) out->get_last_error = NULL;
  if (option_is(state, "null_callback", "release")) release(out);
  return true;
}
