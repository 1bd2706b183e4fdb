// Failures and waits that the options ask for.
#pragma once

#include "options.h"
#include "source.h"

// Added by the library to the options of a task. Hosts pass only lower-case keys.
#define PARTITION "Partition"

// Sets this thread's last error and returns false.
bool fail_with(const char* message);

// Whether the option `fail` names the function. If so, the option `message` is the last error.
bool asked_to_fail(Options options, const char* function);

// Waits if the option `block` names the function. Returns false if the call is then to fail.
bool block_if_asked(Options options, const char* function, Task task);
