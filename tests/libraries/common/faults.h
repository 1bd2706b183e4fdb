// Failures and waits that the options ask for.
#pragma once

#include "options.h"
#include "source.h"

// Added by the library to the options of a task. Hosts pass only lower-case keys.
#define PARTITION "Partition"
// Likewise to the state of a scan: the only process that can read it.
#define PLANNER "Planner"

// Sets this thread's last error and returns false.
bool fail_with(const char* message);

// Whether the option `fail` names the function. If so, the option `message` is the last error.
bool asked_to_fail(Options options, const char* function);

// Crashes, exits, hangs or prints if the option of that name names the function.
void derail_if_asked(Options options, const char* function);

// Whether the option `flaw` asks for this wrong result.
bool has_flaw(Options options, const char* flaw);

// Waits if the option `block` names the function. Returns false if the call is then to fail.
bool block_if_asked(Options options, const char* function, Task task);
