// What the functions of the C table share.
#pragma once

#include "../common/source.h"
#include "interface.h"

extern const Host* host;

void fill_read_slots(Library* library);
void fill_write_slots(Library* library);
void fill_planning_slots(Extension* extension);

// Makes the reader replay the script that the option `key` names, if that is set.
void switch_script_if_asked(void* reader, const char* key);

// Unlike any errno or offset, so that a test can find it in a message.
enum { FAILURE_STATUS = 7341 };

static inline int status(bool succeeded) { return succeeded ? 0 : FAILURE_STATUS; }

// The host must copy at once, so the bytes that it is given are gone when these return.
void pour(Sink sink, void* context, const char* bytes, size_t length);
// NULL is not poured.
void pour_text(Sink sink, void* context, const char* text);

// Makes one more call of the sink, of the kind that the option `sink` says, if the option `misuse`
// names the function.
void misuse_if_asked(Options options, const char* function, Sink sink, void* context);

// Logs the option `message` at each level, if the option `log` names the function.
void log_if_asked(Options options, const char* function);

// Records the context too.
Task task_of(Options options, const TaskContext* context);

// These do nothing unless the build has ACCOUNTING.
int accounting_init(const void* given_host, const void** out);
void count_plan(void);
// Counts, and reserves what the options ask for. Returns false if the host refuses.
bool account_for(Options options, const TaskContext* context);
