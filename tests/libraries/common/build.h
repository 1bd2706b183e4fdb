// What tells one build of a test library from another. All have the same symbols and soname.
#pragma once

#include <stdint.h>

// Exported, and called through the dynamic linker: in a symbol scope that two builds share, both
// would get the first one's number.
int64_t test_library_build(void);

// Appends to the file that the environment variable TEST_LIBRARY_LOAD_JOURNAL names.
void record_load_event(const char* event);
