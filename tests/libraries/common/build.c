#include "build.h"

#include <stdio.h>
#include <stdlib.h>

#include "journal.h"

int64_t test_library_build(void) { return BUILD_NUMBER; }

void record_load_event(const char* event) {
  char build[32];
  snprintf(build, sizeof build, "%d", BUILD_NUMBER);
  journal_append(getenv("TEST_LIBRARY_LOAD_JOURNAL"), (const char*[]){"call", event, build}, 3);
}

__attribute__((constructor)) static void on_open(void) { record_load_event("open"); }

#ifdef UNDEFINED_SYMBOL
// Nothing calls this, so only a host that binds all symbols as it opens the library notices.
void UNDEFINED_SYMBOL(void);
void call_undefined_symbol(void) { UNDEFINED_SYMBOL(); }
#endif
