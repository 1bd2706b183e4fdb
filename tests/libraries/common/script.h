// Replays the Arrow structs that tests/support/script.py wrote, verbatim, faults and all.
#pragma once

#include "arrow.h"
#include "options.h"

// A position in a script that is held in memory.
typedef struct {
  const char* at;
} Cursor;

typedef struct {
  Options options;
  char* bytes;
  Cursor inferred_schema;
  Cursor stream_schema;
  int64_t partition_count;
  Cursor partitions;
} Script;

// Reads the file that the option `script` names.
bool script_load(Options options, Script* script);
void script_free(Script* script);

// The option `partitions`, or else how many the script has now.
bool script_count_partitions(Options options, int64_t* count);

// The first batch of a partition. Indices past the script's last partition wrap around.
Cursor script_partition(const Script* script, int64_t index, int64_t* batch_count);

// The exports own copies of their memory, which their release overwrites and frees. They keep the
// columns that the option PRUNED_COLUMNS lists, if it is set.
void script_export_schema(const Script* script, Cursor schema, ArrowSchema* out);
void script_export_batch(const Script* script, Cursor* batch, ArrowArray* out);

// Column indices, each followed by a space. Hosts pass only lower-case keys, so none can clash.
#define PRUNED_COLUMNS "Pruned"
// How many rows a partition gives at most.
#define ROW_LIMIT "Limit"

// In the state of a reader: the script that it replays in place of the option's.
#define OTHER_SCRIPT "Script"
