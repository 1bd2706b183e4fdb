#include "handle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "faults.h"
#include "journal.h"
#include "source.h"

Options options_of(const void* handle) { return ((const Handle*)handle)->options; }

static void record_handle(const Handle* handle, const char* event) {
  // The executors of a cluster share the journal.
  char id[48];
  snprintf(id, sizeof id, "%d:%p", getpid(), (const void*)handle);
  journal_append(option(handle->options, "journal"), (const char*[]){event, handle->kind, id}, 3);
}

void* handle_open(size_t size, const char* kind, Options options) {
  Handle* handle = calloc(1, size);
  handle->kind = kind;
  handle->options = options;
  record_handle(handle, "open");
  return handle;
}

void* handle_create(size_t size, const char* kind, const char* function, Options options) {
  return option_is(options, "no_result", function) ? NULL : handle_open(size, kind, options);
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

bool call(Handle* handle, const char* kind, const char* function, int step) {
  return call_begin(handle, kind, function, step) && call_end(handle, true);
}

bool call_commit(Handle* handle, const char* kind, const char* function) {
  if (!call(handle, kind, function, FINISHED - 1)) return false;
  handle->step = FINISHED;
  return true;
}

bool call_abort(Handle* handle, const char* kind, const char* function) {
  handle->failed = false;
  return call(handle, kind, function, FINISHED);
}
