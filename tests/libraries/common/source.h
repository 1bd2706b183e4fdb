// The data source behind both test libraries. tests/README.md lists its options.
//
// A function that returns false has failed, and source_last_error says why. One that the option
// `no_result` names succeeds and leaves its output NULL. A close closes even when it fails.
#pragma once

#include "arrow.h"
#include "options.h"

typedef struct Source Source;
typedef struct Reader Reader;
typedef struct StreamReader StreamReader;
typedef struct Writer Writer;
typedef struct DataWriter DataWriter;

// What an interface knows of the task that a stream or a data writer belongs to.
typedef struct {
  // Runs at the start of each call.
  void (*check)(Options options, const void* context);
  // NULL if the interface cannot tell.
  bool (*is_interrupted)(const void* context);
  const void* context;
} Task;

static inline bool task_is_interrupted(Task task) {
  return task.is_interrupted != NULL && task.is_interrupted(task.context);
}

// This thread's last error, or NULL if a failure was asked for with no message.
const char* source_last_error(void);

// The options of any handle. Those of a reader or a writer are its state.
Options options_of(const void* handle);

// Runs `work` to its end: with the option `native_thread`, on a thread that the JVM does not know.
void run_where_asked(Options options, void* (*work)(void*), void* argument);

bool source_create(const char* name, Options options, Source** out);
bool source_schema(Source* source, ArrowSchema* out);
void source_close(Source* source);

bool reader_create(Source* source, ArrowSchema* schema, Reader** out);
// Each filter is the text to record for it.
bool reader_push_filters(Reader* reader, const char* const* filters, size_t count, bool* used);
// As if the filters matched no row.
void reader_skip_all(Reader* reader);
bool reader_push_limit(Reader* reader, int32_t limit, bool* applied);
bool reader_prune_columns(Reader* reader, const char* const* names, size_t count);
// A partition is its index in the script, in decimal digits.
bool reader_partitions(Reader* reader, int64_t* count);
bool reader_serialize(Reader* reader);
bool reader_close(Reader* reader);

// In the state of a micro-batch: the index of its first partition.
#define FIRST_PARTITION "First"

// An offset counts the partitions of the script, which may grow. A limit takes each for one row.
typedef struct {
  const char* start;
  // 0 for no limit.
  int64_t max_rows;
  const char* run_end;
} OffsetRequest;

// The location and the request are NULL if the interface has none. Offsets are never freed.
bool stream_reader_create(Source* source, ArrowSchema* schema, const char* checkpoint_location,
                          StreamReader** out);
bool stream_reader_default_limit(StreamReader* reader);
bool stream_reader_initial_offset(StreamReader* reader, const char** out);
bool stream_reader_latest_offset(StreamReader* reader, const OffsetRequest* request,
                                 const char** out);
bool stream_reader_partitions(StreamReader* reader, const char* start, const char* end,
                              int64_t* count);
// That of the partitions planned last.
Options stream_reader_state(const StreamReader* reader);
bool stream_reader_serialize(StreamReader* reader);
bool stream_reader_commit(StreamReader* reader, const char* end);
bool stream_reader_close(StreamReader* reader);

bool stream_open(Options state, const void* partition, size_t partition_length, Task task,
                 ArrowArrayStream* out);

// The query's id is NULL in a batch write. A message is NULL if its task did not commit.
bool writer_create(Source* source, ArrowSchema* schema, bool truncate, const char* query_id,
                   Writer** out);
bool writer_serialize(Writer* writer);
bool writer_commit(Writer* writer, int64_t epoch, const char* const* messages, size_t count);
bool writer_abort(Writer* writer, int64_t epoch, const char* const* messages, size_t count);
bool writer_close(Writer* writer);

bool data_writer_create(Options state, int32_t partition, int64_t attempt, int64_t epoch, Task task,
                        DataWriter** out);
void data_writer_set_schema(DataWriter* writer, ArrowSchema* schema);
bool data_writer_write(DataWriter* writer, ArrowArray* batch);
// The message is the id of the task attempt, in decimal digits.
bool data_writer_commit(DataWriter* writer, const char** message);
bool data_writer_abort(DataWriter* writer);
void data_writer_close(DataWriter* writer);
