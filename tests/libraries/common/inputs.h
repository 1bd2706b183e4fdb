// Checks and records the Arrow structs that the host passes.
#pragma once

#include "arrow.h"
#include "options.h"

// Records a call whose argument is a schema. Moves the schema if the option `move_inputs` is set.
void accept_schema(Options options, const char* function, ArrowSchema* schema);

// These take the struct from the host and release it, if the option `move_inputs` is set.
void move_schema_if_asked(Options options, ArrowSchema* schema);
void move_array_if_asked(Options options, ArrowArray* array);

// The copy is never freed.
ArrowSchema* schema_copy(const ArrowSchema* schema);

// Writes an array to a new file, which tests/support/recordings.py reads. The caller frees the
// path.
char* record_array(Options options, const ArrowSchema* schema, const ArrowArray* array);
