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

// As handle_open, but NULL if the option `no_result` names the function.
void* handle_create(size_t size, const char* kind, const char* function, Options options);

// Returns false if the handle was closed before.
bool handle_close(Handle* handle, const char* kind);

// For a call that may come at any time and repeatedly. Other steps must come in rising order.
#define ANY_STEP 0

// Begins a call on a handle. Returns false, with the call over, if it is to fail.
bool call_begin(Handle* handle, const char* kind, const char* function, int step);

// Ends a call and returns `succeeded`. After a failure the handle may only be closed.
bool call_end(Handle* handle, bool succeeded);

// A whole call that does nothing more.
bool call(Handle* handle, const char* kind, const char* function, int step);

// The last step of a writer of either kind: a commit that succeeded, or an abort.
#define FINISHED 100

bool call_commit(Handle* handle, const char* kind, const char* function);
// The one call that may follow a failure.
bool call_abort(Handle* handle, const char* kind, const char* function);
