// The data source behind both test libraries. tests/README.md lists its options.
//
// A function that returns false has failed, and source_last_error says why.
#pragma once

#include "arrow.h"
#include "options.h"

typedef struct Source Source;
typedef struct Reader Reader;

// This thread's last error, or NULL if a failure was asked for with no message.
const char* source_last_error(void);

// Creators succeed with a NULL handle if the option `null_handle` names them.
bool source_create(const char* name, Options options, Source** out);
Options source_options(const Source* source);
bool source_schema(Source* source, ArrowSchema* out);
bool source_create_reader(Source* source, ArrowSchema* schema, Reader** out);
void source_close(Source* source);

// The reader's options are its state.
Options reader_options(const Reader* reader);
bool reader_prune_columns(Reader* reader, const char* const* names, size_t count);
// A partition is its index in decimal digits.
bool reader_partitions(Reader* reader, int64_t* count);
bool reader_serialize(Reader* reader);
// Closes the reader even when it fails.
bool reader_close(Reader* reader);

// What an interface checks at the start of each callback of a stream.
typedef struct {
  void (*check)(Options options, const void* context);
  const void* context;
} CallbackCheck;

bool stream_open(Options state, const void* partition, size_t partition_length, CallbackCheck check,
                 ArrowArrayStream* out);

// Records a call whose argument is a schema that the host gave. Moves the schema if the option
// `move_inputs` is set.
void accept_schema(Options options, const char* function, ArrowSchema* schema);
