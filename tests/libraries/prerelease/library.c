// A library with a table of another layout: TABLE_SIZE bytes, with a function at each of OFFSETS.
// Their signatures would differ from what the host expects, so each aborts if it is called.

#include <stdint.h>
#include <stdlib.h>

#include "../common/build.h"

static union {
  struct {
    int64_t size;
    int32_t abi_version;
  } header;
  void (*slots[TABLE_SIZE / 8])(void);
} table = {.header = {TABLE_SIZE, 1}};

int spark_ds_init(const void* host, const void** out) {
  (void)host;
  record_load_event("initialize");
  const size_t offsets[] = {OFFSETS};
  for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) table.slots[offsets[i] / 8] = abort;
  *out = &table;
  return 0;
}
