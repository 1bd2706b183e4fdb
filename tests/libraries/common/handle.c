#include "handle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "journal.h"
#include "source.h"

static _Thread_local const char* last_error_text;

const char* source_last_error(void) { return last_error_text; }

bool fail_with(const char* message) {
  last_error_text = message;
  return false;
}

bool asked_to_fail(Options options, const char* function) {
  return option_is(options, "fail", function) && !fail_with(option(options, "message"));
}

static void record_handle(const Handle* handle, const char* event) {
  char id[32];
  snprintf(id, sizeof id, "%p", (const void*)handle);
  journal_append(option(handle->options, "journal"), (const char*[]){event, handle->kind, id}, 3);
}

void record_call(Options options, const char* function, const char* const* arguments,
                 size_t count) {
  const char** fields = calloc(count + 2, sizeof *fields);
  fields[0] = "call";
  fields[1] = function;
  for (size_t i = 0; i < count; i++) fields[i + 2] = arguments[i];
  journal_append(option(options, "journal"), fields, count + 2);
  free(fields);
}

void* handle_open(size_t size, const char* kind, Options options) {
  Handle* handle = calloc(1, size);
  handle->kind = kind;
  handle->options = options;
  record_handle(handle, "open");
  return handle;
}

bool handle_close(Handle* handle, const char* kind) {
  EXPECT(handle->options, strcmp(handle->kind, kind) == 0);
  if (handle->busy) violation(handle->options, kind, "closed during a call");
  if (atomic_exchange(&handle->closed, true)) {
    violation(handle->options, kind, "closed twice");
    return false;
  }
  record_handle(handle, "close");
  return true;
}

static const char* broken_rule(const Handle* handle, const char* kind, int step) {
  if (strcmp(handle->kind, kind) != 0) return "called on another kind of handle";
  if (handle->closed) return "called after the close";
  if (handle->failed) return "called after a failure";
  if (step != ANY_STEP && step <= handle->step) return "called twice or out of order";
  return NULL;
}

bool call_begin(Handle* handle, const char* kind, const char* function, int step) {
  const char* rule = atomic_exchange(&handle->busy, true) ? "overlaps another call"
                                                          : broken_rule(handle, kind, step);
  if (rule != NULL) {
    violation(handle->options, function, rule);
    return call_end(handle, fail_with(rule));
  }
  if (step != ANY_STEP) handle->step = step;
  return asked_to_fail(handle->options, function) ? call_end(handle, false) : true;
}

bool call_end(Handle* handle, bool succeeded) {
  if (!succeeded) handle->failed = true;
  handle->busy = false;
  return succeeded;
}
