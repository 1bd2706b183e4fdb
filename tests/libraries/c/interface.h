// The C interface as far as a batch read needs it, with each offset as its specification gives it.
// Independent of the `abi` crate on purpose: a mistake there must not be repeated here.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

#include "../common/arrow.h"

#define AT(Type, field, offset) static_assert(offsetof(Type, field) == offset, #Type "." #field)
#define SIZE(Type, size) static_assert(sizeof(Type) == size, #Type)

enum { CAPABILITY_BATCH_READ = 1 };
enum { READ_BATCH = 0 };
enum { LOG_DEBUG = 4 };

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
} ReaderInfo, PartitionsInfo;
SIZE(ReaderInfo, 8);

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
  int32_t abi_version;
  const char* (*last_error)(void);
  int (*create)(const CreateInfo*, uint64_t* capabilities, void** source);
  int (*schema)(void* source, ArrowSchema*);
  int (*create_reader)(void* source, ArrowSchema*, const ReaderInfo*, void** reader);
  AnyFunction create_stream_reader;
  AnyFunction create_writer;
  void (*close)(void* source);
  AnyFunction push_limit;
  int (*prune_columns)(void* reader, const char* const* columns, int64_t count);
  int (*partitions)(void* reader, const PartitionsInfo*, Sink add_partition, Sink set_state,
                    void* context);
  void (*close_reader)(void* reader);
  AnyFunction initial_offset;
  AnyFunction latest_offset;
  AnyFunction stream_partitions;
  AnyFunction commit_offset;
  AnyFunction close_stream_reader;
  int (*read)(const TaskContext*, const ReadInfo*, ArrowArrayStream*);
  AnyFunction commit;
  AnyFunction abort;
  AnyFunction close_writer;
  AnyFunction create_data_writer;
  AnyFunction write;
  AnyFunction commit_data_writer;
  AnyFunction abort_data_writer;
  AnyFunction close_data_writer;
  AnyFunction default_read_limit;
  AnyFunction push_domains;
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
AT(Library, close_stream_reader, 136);
AT(Library, read, 144);
AT(Library, commit, 152);
AT(Library, close_data_writer, 208);
AT(Library, push_domains, 224);
