// Everything that the host must close is a Handle, which checks how the host uses it.
#pragma once

#include <stdatomic.h>

#include "options.h"

// The first member of its owner. Never freed: its address identifies it in the journal, and a use
// after its close is recorded instead of crashing the JVM.
typedef struct {
  const char* kind;
  Options options;
  atomic_bool busy;
  atomic_bool closed;
  bool failed;
  int step;
} Handle;

// Allocates `size` zeroed bytes that begin with an open Handle.
void* handle_open(size_t size, const char* kind, Options options);

// Returns false if the handle was closed before.
bool handle_close(Handle* handle, const char* kind);

// For a call that may come at any time and repeatedly. Other steps must come in rising order.
#define ANY_STEP 0

// Begins a call on a handle. Returns false, with the call over, if it is to fail.
bool call_begin(Handle* handle, const char* kind, const char* function, int step);

// Ends a call and returns `succeeded`. After a failure the handle may only be closed.
bool call_end(Handle* handle, bool succeeded);

void record_call(Options options, const char* function, const char* const* arguments, size_t count);

// Whether the option `fail` names the function. If so, the option `message` is the last error.
bool asked_to_fail(Options options, const char* function);

// Sets this thread's last error and returns false.
bool fail_with(const char* message);
