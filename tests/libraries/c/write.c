// The slots of batch and streaming writes.

#include <stdlib.h>
#include <string.h>

#include "../common/journal.h"
#include "adapters.h"

static int create_writer(void* source, ArrowSchema* schema, const WriteInfo* info, Sink set_state,
                         void* context, void** out) {
  Options state = options_of(source);
  EXPECT(state, info->size == sizeof *info && info->padding == 0 && *out == NULL);
  EXPECT(state, info->mode == WRITE_APPEND || info->mode == WRITE_TRUNCATE);
  if (!writer_create(source, schema, info->mode == WRITE_TRUNCATE, info->query_id, (Writer**)out)) {
    return FAILURE_STATUS;
  }
  pour(set_state, context, state.packed, state.length);
  misuse_if_asked(state, "set_state", set_state, context);
  return 0;
}

typedef bool Finish(Writer* writer, int64_t epoch, const char* const* messages, size_t count);

static int finish(Finish* function, void* writer, const FinishWriteInfo* info) {
  Options options = options_of(writer);
  EXPECT(options, info->size == sizeof *info);
  EXPECT(options, info->messages != NULL && info->message_lengths != NULL);
  if (info->rejected != 0) RECORD(options, "rejected", DIGITS(info->rejected));
  size_t count = info->num_messages;
  char** messages = calloc(count + 1, sizeof *messages);
  for (size_t i = 0; i < count; i++) {
    const char* message = (const char*)info->messages[i];
    EXPECT(options, message != NULL || info->message_lengths[i] == 0);
    if (message != NULL) messages[i] = strndup(message, info->message_lengths[i]);
  }
  bool finished = function(writer, info->epoch_id, (const char* const*)messages, count);
  for (size_t i = 0; i < count; i++) free(messages[i]);
  free(messages);
  return status(finished);
}

static int commit_write(void* writer, const FinishWriteInfo* info) {
  return finish(writer_commit, writer, info);
}

static int abort_write(void* writer, const FinishWriteInfo* info) {
  return finish(writer_abort, writer, info);
}

static void close_writer(void* writer) { writer_close(writer); }

static int create_data_writer(const TaskContext* task, const DataWriterInfo* info, void** out) {
  Options state = options_copy(info->writer_state, info->writer_state_length);
  EXPECT(state, info->size == sizeof *info && *out == NULL);
  log_if_asked(state, "create_data_writer");
  if (!account_for(state, task)) return FAILURE_STATUS;
  bool created = data_writer_create(state, task->partition_id, task->task_attempt_id,
                                    info->epoch_id, task_of(state, task), (DataWriter**)out);
  if (*out != NULL) data_writer_set_schema(*out, info->schema);
  return status(created);
}

static int write_batch(void* writer, ArrowArray* batch) {
  return status(data_writer_write(writer, batch));
}

static int commit_data_writer(void* writer, const FinishDataWriterInfo* info, Sink set_message,
                              void* context) {
  EXPECT(options_of(writer), info->size == sizeof *info);
  const char* message = NULL;
  if (!data_writer_commit(writer, &message)) return FAILURE_STATUS;
  pour_text(set_message, context, message);
  misuse_if_asked(options_of(writer), "commit_data_writer", set_message, context);
  return 0;
}

static int abort_data_writer(void* writer, const FinishDataWriterInfo* info) {
  EXPECT(options_of(writer), info->size == sizeof *info);
  return status(data_writer_abort(writer));
}

static void close_data_writer(void* writer) { data_writer_close(writer); }

void fill_write_slots(Library* library) {
  library->create_writer = create_writer;
  library->commit = commit_write;
  library->abort = abort_write;
  library->close_writer = close_writer;
  library->create_data_writer = create_data_writer;
  library->write = write_batch;
  library->commit_data_writer = commit_data_writer;
  library->abort_data_writer = abort_data_writer;
  library->close_data_writer = close_data_writer;
}
