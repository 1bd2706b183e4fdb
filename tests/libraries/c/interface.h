// The C interface, with each offset as its specification gives it.
// Independent of the `abi` crate on purpose: a mistake there must not be repeated here.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

#include "../common/arrow.h"

#define AT(Type, field, offset) static_assert(offsetof(Type, field) == offset, #Type "." #field)
#define SIZE(Type, size) static_assert(sizeof(Type) == size, #Type)

enum {
  CAPABILITY_BATCH_READ = 1,
  CAPABILITY_MICRO_BATCH_READ = 2,
  CAPABILITY_BATCH_WRITE = 4,
  CAPABILITY_STREAMING_WRITE = 8,
  CAPABILITY_BATCH_TRUNCATE = 16,
  CAPABILITY_STREAMING_TRUNCATE = 32,
  CAPABILITY_ADMISSION_CONTROL = 64,
};
enum { READ_BATCH = 0, READ_MICRO_BATCH = 1 };
enum { READ_ALL_AVAILABLE = 0, READ_MAX_ROWS = 1 };
enum { WRITE_APPEND = 0, WRITE_TRUNCATE = 1 };
enum { LOG_ERROR = 1, LOG_WARN, LOG_INFO, LOG_DEBUG, LOG_TRACE };

typedef void (*Sink)(void* context, const uint8_t* data, int64_t length);
typedef void (*AnyFunction)(void);

typedef struct {
  int64_t size;
  int32_t abi_version;
  int32_t padding;
  const char* spark_version;
  void (*log)(int32_t level, const char* message);
  bool (*is_log_enabled)(int32_t level);
} Host;
SIZE(Host, 40);
AT(Host, abi_version, 8);
AT(Host, spark_version, 16);
AT(Host, log, 24);
AT(Host, is_log_enabled, 32);

typedef struct {
  int64_t size;
  const char* name;
  const char* const* option_keys;
  const char* const* option_values;
  int64_t num_options;
} CreateInfo;
SIZE(CreateInfo, 40);
AT(CreateInfo, name, 8);
AT(CreateInfo, option_keys, 16);
AT(CreateInfo, option_values, 24);
AT(CreateInfo, num_options, 32);

typedef struct {
  int64_t size;
} ReaderInfo, PartitionsInfo, InitialOffsetInfo, FinishDataWriterInfo;
SIZE(ReaderInfo, 8);

typedef struct {
  int64_t size;
  const int32_t* path;
  int64_t path_length;
  uint8_t null_allowed;
  uint8_t nan_allowed;
  uint8_t padding[6];
  ArrowArray* ranges;
  ArrowSchema* ranges_schema;
} Domain;
SIZE(Domain, 48);
AT(Domain, path, 8);
AT(Domain, path_length, 16);
AT(Domain, null_allowed, 24);
AT(Domain, nan_allowed, 25);
AT(Domain, ranges, 32);
AT(Domain, ranges_schema, 40);

typedef struct {
  int64_t size;
  const char* checkpoint_location;
} StreamReaderInfo;
SIZE(StreamReaderInfo, 16);
AT(StreamReaderInfo, checkpoint_location, 8);

typedef struct {
  int64_t size;
  int32_t kind;
  int32_t padding;
  int64_t max_rows;
} ReadLimit;
SIZE(ReadLimit, 24);
AT(ReadLimit, kind, 8);
AT(ReadLimit, max_rows, 16);

typedef struct {
  int64_t size;
  const char* start;
  const ReadLimit* limit;
  const char* run_end;
} LatestOffsetInfo;
SIZE(LatestOffsetInfo, 32);
AT(LatestOffsetInfo, start, 8);
AT(LatestOffsetInfo, limit, 16);
AT(LatestOffsetInfo, run_end, 24);

typedef struct {
  int64_t size;
  const char* start;
  const char* end;
} StreamPartitionsInfo;
SIZE(StreamPartitionsInfo, 24);
AT(StreamPartitionsInfo, start, 8);
AT(StreamPartitionsInfo, end, 16);

typedef struct {
  int64_t size;
  const char* end;
} CommitOffsetInfo;
SIZE(CommitOffsetInfo, 16);
AT(CommitOffsetInfo, end, 8);

typedef struct TaskContext {
  int64_t size;
  int32_t stage_id;
  int32_t stage_attempt_number;
  int32_t partition_id;
  int32_t attempt_number;
  int64_t task_attempt_id;
  bool (*is_interrupted)(const struct TaskContext*);
} TaskContext;
SIZE(TaskContext, 40);
AT(TaskContext, stage_id, 8);
AT(TaskContext, stage_attempt_number, 12);
AT(TaskContext, partition_id, 16);
AT(TaskContext, attempt_number, 20);
AT(TaskContext, task_attempt_id, 24);
AT(TaskContext, is_interrupted, 32);

typedef struct {
  int64_t size;
  int32_t kind;
  int32_t padding;
  ArrowSchema* schema;
  const uint8_t* reader_state;
  int64_t reader_state_length;
  const uint8_t* partition;
  int64_t partition_length;
} ReadInfo;
SIZE(ReadInfo, 56);
AT(ReadInfo, kind, 8);
AT(ReadInfo, schema, 16);
AT(ReadInfo, reader_state, 24);
AT(ReadInfo, reader_state_length, 32);
AT(ReadInfo, partition, 40);
AT(ReadInfo, partition_length, 48);

typedef struct {
  int64_t size;
  int32_t mode;
  int32_t padding;
  const char* query_id;
} WriteInfo;
SIZE(WriteInfo, 24);
AT(WriteInfo, mode, 8);
AT(WriteInfo, query_id, 16);

typedef struct {
  int64_t size;
  ArrowSchema* schema;
  const uint8_t* writer_state;
  int64_t writer_state_length;
  int64_t epoch_id;
} DataWriterInfo;
SIZE(DataWriterInfo, 40);
AT(DataWriterInfo, schema, 8);
AT(DataWriterInfo, writer_state, 16);
AT(DataWriterInfo, writer_state_length, 24);
AT(DataWriterInfo, epoch_id, 32);

typedef struct {
  int64_t size;
  int64_t epoch_id;
  const uint8_t* const* messages;
  const int64_t* message_lengths;
  int64_t num_messages;
  int64_t rejected;
} FinishWriteInfo;
SIZE(FinishWriteInfo, 48);
AT(FinishWriteInfo, epoch_id, 8);
AT(FinishWriteInfo, messages, 16);
AT(FinishWriteInfo, message_lengths, 24);
AT(FinishWriteInfo, num_messages, 32);
AT(FinishWriteInfo, rejected, 40);

typedef struct {
  int64_t size;
  int32_t abi_version;
  const char* (*last_error)(void);
  int (*create)(const CreateInfo*, uint64_t* capabilities, void** source);
  int (*schema)(void* source, ArrowSchema*);
  int (*create_reader)(void* source, ArrowSchema*, const ReaderInfo*, void** reader);
  int (*create_stream_reader)(void* source, ArrowSchema*, const StreamReaderInfo*, void** reader);
  int (*create_writer)(void* source, ArrowSchema*, const WriteInfo*, Sink set_state, void* context,
                       void** writer);
  void (*close)(void* source);
  int (*push_limit)(void* reader, int32_t limit, bool* applied);
  int (*prune_columns)(void* reader, const char* const* columns, int64_t count);
  int (*partitions)(void* reader, const PartitionsInfo*, Sink add_partition, Sink set_state,
                    void* context);
  void (*close_reader)(void* reader);
  int (*initial_offset)(void* reader, const InitialOffsetInfo*, Sink set_offset, void* context);
  int (*latest_offset)(void* reader, const LatestOffsetInfo*, Sink set_offset, void* context);
  int (*stream_partitions)(void* reader, const StreamPartitionsInfo*, Sink add_partition,
                           Sink set_state, void* context);
  int (*commit_offset)(void* reader, const CommitOffsetInfo*);
  void (*close_stream_reader)(void* reader);
  int (*read)(const TaskContext*, const ReadInfo*, ArrowArrayStream*);
  int (*commit)(void* writer, const FinishWriteInfo*);
  int (*abort)(void* writer, const FinishWriteInfo*);
  void (*close_writer)(void* writer);
  int (*create_data_writer)(const TaskContext*, const DataWriterInfo*, void** writer);
  int (*write)(void* writer, ArrowArray*);
  int (*commit_data_writer)(void* writer, const FinishDataWriterInfo*, Sink set_message,
                            void* context);
  int (*abort_data_writer)(void* writer, const FinishDataWriterInfo*);
  void (*close_data_writer)(void* writer);
  int (*default_read_limit)(void* reader, ReadLimit*);
  int (*push_domains)(void* reader, const Domain* const*, int64_t count, bool* used);
} Library;
SIZE(Library, 232);
AT(Library, abi_version, 8);
AT(Library, last_error, 16);
AT(Library, create, 24);
AT(Library, schema, 32);
AT(Library, create_reader, 40);
AT(Library, create_stream_reader, 48);
AT(Library, create_writer, 56);
AT(Library, close, 64);
AT(Library, push_limit, 72);
AT(Library, prune_columns, 80);
AT(Library, partitions, 88);
AT(Library, close_reader, 96);
AT(Library, initial_offset, 104);
AT(Library, latest_offset, 112);
AT(Library, stream_partitions, 120);
AT(Library, commit_offset, 128);
AT(Library, close_stream_reader, 136);
AT(Library, read, 144);
AT(Library, commit, 152);
AT(Library, abort, 160);
AT(Library, close_writer, 168);
AT(Library, create_data_writer, 176);
AT(Library, write, 184);
AT(Library, commit_data_writer, 192);
AT(Library, abort_data_writer, 200);
AT(Library, close_data_writer, 208);
AT(Library, default_read_limit, 216);
AT(Library, push_domains, 224);

// Ferrule's second table.

typedef struct {
  int64_t size;
  const char* const* keys;
  const char* const* values;
  int64_t count;
} Settings;
SIZE(Settings, 32);

typedef struct {
  int64_t size;
  const Settings* session;
  const Settings* hadoop;
  int64_t parallelism;
} MoreCreateInfo;
SIZE(MoreCreateInfo, 32);

enum { SCAN_ADVISES = 1, SCAN_PRUNES_FIELDS = 2 };

typedef struct {
  int64_t size;
  int64_t rows;
  int64_t rows_are_upper_bound;
  int64_t bytes;
  int64_t bytes_of_all_columns;
} Estimate;
SIZE(Estimate, 40);

typedef struct {
  int64_t size;
  int (*create_with)(const CreateInfo*, const MoreCreateInfo*, uint64_t* capabilities, void** out);
  int (*wanted_settings)(const char* name, Sink add_key, void* context);
  int (*complete_schema)(void* source, ArrowSchema* given, ArrowSchema* out);
  int (*scan_features)(const char* name, uint64_t* out);
  int (*prune_fields)(void* reader, ArrowSchema* schema);
  int (*advise)(void* reader, Estimate*, Sink add_filter_column, void* context);
  int (*partition_hosts)(void* reader, int64_t index, Sink add_host, void* context);
  int (*stream_partition_hosts)(void* reader, int64_t index, Sink add_host, void* context);
  AnyFunction counters;
} Extension;
SIZE(Extension, 80);
