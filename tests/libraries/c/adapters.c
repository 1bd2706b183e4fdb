#include "adapters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/journal.h"

const Host* host;

void pour(Sink sink, void* context, const char* bytes, size_t length) {
  static void* (*const volatile overwrite)(void*, int, size_t) = memset;
  uint8_t* copy = memcpy(malloc(length + 1), bytes, length);
  // What follows the bytes is no part of them.
  copy[length] = '9';
  sink(context, copy, length);
  free(overwrite(copy, '9', length));
}

void pour_text(Sink sink, void* context, const char* text) {
  if (text != NULL) pour(sink, context, text, strlen(text));
}

void misuse_if_asked(Options options, const char* function, Sink sink, void* context) {
  if (!option_is(options, "misuse", function)) return;
  const uint8_t byte = '0';
  if (option_is(options, "sink", "empty")) sink(context, NULL, 0);
  if (option_is(options, "sink", "null_data")) sink(context, NULL, 1);
  if (option_is(options, "sink", "negative_length")) sink(context, &byte, -1);
  if (option_is(options, "sink", "huge_length")) sink(context, &byte, (1LL << 31) - 8);
  if (option_is(options, "sink", "again")) sink(context, &byte, 1);
}

static void* log_at_each_level(void* argument) {
  Options options = *(const Options*)argument;
  // With one level on either side that the interface does not define.
  for (int32_t level = LOG_ERROR - 1; level <= LOG_TRACE + 1; level++) {
    char line[1024];
    snprintf(line, sizeof line, "level %d: %s", level, option(options, "message"));
    host->log(level, line);
    if (host->is_log_enabled(level)) RECORD(options, "log_enabled", DIGITS(level));
  }
  host->log(LOG_INFO, "not UTF-8: \xff");
  return NULL;
}

void log_if_asked(Options options, const char* function) {
  if (option_has(options, "log", function)) run_where_asked(options, log_at_each_level, &options);
}

static bool is_interrupted(const void* context) {
  const TaskContext* task = context;
  return task->size == sizeof *task && task->is_interrupted(task);
}

// The context must stay usable until the stream is released or the data writer closed.
static void check_task_context(Options options, const void* context) {
  EXPECT(options, ((const TaskContext*)context)->size == sizeof(TaskContext));
  is_interrupted(context);
}

Task task_of(Options options, const TaskContext* task) {
  RECORD(options, "task", DIGITS(task->stage_id), DIGITS(task->stage_attempt_number),
         DIGITS(task->partition_id), DIGITS(task->attempt_number), DIGITS(task->task_attempt_id));
  return (Task){check_task_context, is_interrupted, task};
}
