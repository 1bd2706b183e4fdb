// clang-format off
// The C interface between Apache Spark and a native data source. Needs C99 or C++11.
// SPDX-License-Identifier: Apache-2.0
//
// Generated from the crate ferrule-abi. Change that, and not this file.
//
// A library defines `spark_ds_init`, which hands the host its `SparkDsLibrary`. It may also
// define `ferrule_init`, for what Ferrule adds to that interface.
//
// These rules hold throughout:
// - Each `SparkDs*` struct starts with its own size in bytes, so that it can grow.
// - Text is UTF-8 and NUL-terminated. Arguments live for the call.
// - A function that returns an `int` returns 0 on success.
// - Calls on one handle never overlap, but may come from different threads.
// - Each handle is closed once. After a failure, only its abort and its close follow.
// - A driver and its executors share no memory: only the bytes given to a sink reach a task.

#ifndef SPARK_DATASOURCE_H
#define SPARK_DATASOURCE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Arrow's headers use the same two guards, so they may come before or after this one.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

// The bit of `ArrowSchema.flags` that gives a dictionary's order a meaning.
#define ARROW_FLAG_DICTIONARY_ORDERED 1

// The bit of `ArrowSchema.flags` that allows nulls.
#define ARROW_FLAG_NULLABLE 2

// The bit of `ArrowSchema.flags` that says that each map's keys are sorted.
#define ARROW_FLAG_MAP_KEYS_SORTED 4

// A field and its type.
struct ArrowSchema {
  // The type, as a format string.
  const char *format;
  // The field's name. May be NULL.
  const char *name;
  // Length-prefixed keys and values. May be NULL.
  const char *metadata;
  // `ARROW_FLAG_*` bits.
  int64_t flags;
  // The length of `children`.
  int64_t n_children;
  // The fields of a nested type.
  struct ArrowSchema **children;
  // The value type, if the field is dictionary-encoded.
  struct ArrowSchema *dictionary;
  // Frees the schema and sets itself to NULL.
  void (*release)(struct ArrowSchema *schema);
  // The producer's own.
  void *private_data;
};

// The buffers of one array.
struct ArrowArray {
  // The number of slots.
  int64_t length;
  // The number of null slots, or -1 if they were not counted.
  int64_t null_count;
  // The slots to skip in each buffer. Hosts require 0.
  int64_t offset;
  // The length of `buffers`.
  int64_t n_buffers;
  // The length of `children`.
  int64_t n_children;
  // The buffers that the type's layout has, validity first.
  const void **buffers;
  // The arrays beneath a nested one.
  struct ArrowArray **children;
  // The values, if the array is dictionary-encoded.
  struct ArrowArray *dictionary;
  // Frees the array and sets itself to NULL.
  void (*release)(struct ArrowArray *array);
  // The producer's own.
  void *private_data;
};

#endif  // ARROW_C_DATA_INTERFACE

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

// A sequence of struct arrays with one schema.
struct ArrowArrayStream {
  // Writes the schema of every batch to `out`.
  int (*get_schema)(struct ArrowArrayStream *stream, struct ArrowSchema *out);
  // Writes the next batch to `out`, or a released array at the end.
  int (*get_next)(struct ArrowArrayStream *stream, struct ArrowArray *out);
  // Describes the last failure. The text lives until the next call on the stream.
  const char *(*get_last_error)(struct ArrowArrayStream *stream);
  // Frees the stream and sets itself to NULL. Its arrays may outlive it.
  void (*release)(struct ArrowArrayStream *stream);
  // The producer's own.
  void *private_data;
};

#endif  // ARROW_C_STREAM_INTERFACE

// The version of the interface that is described here.
#define SPARK_DS_ABI_VERSION 1

// Log level: an error.
#define SPARK_DS_LOG_ERROR 1

// Log level: a warning.
#define SPARK_DS_LOG_WARN 2

// Log level: information. An unknown level counts as this one.
#define SPARK_DS_LOG_INFO 3

// Log level: debugging.
#define SPARK_DS_LOG_DEBUG 4

// Log level: tracing.
#define SPARK_DS_LOG_TRACE 5

// Capability: batch reads.
#define SPARK_DS_BATCH_READ 1

// Capability: streaming reads.
#define SPARK_DS_MICRO_BATCH_READ 2

// Capability: batch writes.
#define SPARK_DS_BATCH_WRITE 4

// Capability: streaming writes.
#define SPARK_DS_STREAMING_WRITE 8

// Capability: a batch write may replace the data.
#define SPARK_DS_BATCH_TRUNCATE 16

// Capability: a streaming write may replace the data.
#define SPARK_DS_STREAMING_TRUNCATE 32

// Capability: a streaming read honours read limits.
#define SPARK_DS_ADMISSION_CONTROL 64

// Read kind: a partition of a batch scan.
#define SPARK_DS_READ_BATCH 0

// Read kind: a partition of a micro-batch.
#define SPARK_DS_READ_MICRO_BATCH 1

// Limit kind: everything that is there.
#define SPARK_DS_READ_ALL_AVAILABLE 0

// Limit kind: at most `max_rows` rows.
#define SPARK_DS_READ_MAX_ROWS 1

// Write mode: add to the data.
#define SPARK_DS_WRITE_APPEND 0

// Write mode: replace the data.
#define SPARK_DS_WRITE_TRUNCATE 1

// Counter unit: a number.
#define FERRULE_UNIT_COUNT 0

// Counter unit: a size.
#define FERRULE_UNIT_BYTES 1

// Counter unit: a time.
#define FERRULE_UNIT_NANOSECONDS 2

// Scan feature: `advise` has something to say. Spark then plans a batch scan while it optimizes
// the query, also one that is only explained.
#define FERRULE_SCAN_ADVISES 1

// Scan feature: a batch read keeps to a schema whose structs lack some of their fields, also inside
// arrays and in the values of maps.
#define FERRULE_SCAN_PRUNES_FIELDS 2

// What the host offers a library. It lives until the process exits.
typedef struct SparkDsHost {
  // The size of this struct.
  int64_t size;
  // The newest version of the interface that the host speaks.
  int32_t abi_version;
  // The running Spark, such as `4.3.0`.
  const char *spark_version;
  // Writes to Spark's log, from any thread.
  void (*log)(int32_t level, const char *message);
  // Whether `log` would keep a message of this level.
  bool (*is_log_enabled)(int32_t level);
} SparkDsHost;

// The input of `create`.
typedef struct SparkDsCreateInfo {
  // The size of this struct.
  int64_t size;
  // The data source, for a library that serves several.
  const char *name;
  // The options' keys, in lower case.
  const char *const *option_keys;
  // Their values, by position.
  const char *const *option_values;
  // The length of both lists.
  int64_t num_options;
} SparkDsCreateInfo;

// The input of `create_reader`.
typedef struct SparkDsReaderInfo {
  // The size of this struct.
  int64_t size;
} SparkDsReaderInfo;

// The input of `create_stream_reader`.
typedef struct SparkDsStreamReaderInfo {
  // The size of this struct.
  int64_t size;
  // The source's checkpoint folder. Names that start with `_spark` are the host's.
  const char *checkpoint_location;
} SparkDsStreamReaderInfo;

// The input of `create_writer`.
typedef struct SparkDsWriteInfo {
  // The size of this struct.
  int64_t size;
  // `SPARK_DS_WRITE_APPEND` or `SPARK_DS_WRITE_TRUNCATE`.
  int32_t mode;
  // The streaming query, the same after a restart; NULL in a batch write.
  const char *query_id;
} SparkDsWriteInfo;

// Hands bytes to the host, which copies them. Valid during the call that passed it, on that
// call's thread, with that call's `context`.
typedef void (*SparkDsSink)(void *context, const uint8_t *data, int64_t length);

// The input of `partitions`.
typedef struct SparkDsPartitionsInfo {
  // The size of this struct.
  int64_t size;
} SparkDsPartitionsInfo;

// The input of `initial_offset`.
typedef struct SparkDsInitialOffsetInfo {
  // The size of this struct.
  int64_t size;
} SparkDsInitialOffsetInfo;

// How much one micro-batch may read.
typedef struct SparkDsReadLimit {
  // The size of this struct.
  int64_t size;
  // `SPARK_DS_READ_ALL_AVAILABLE` or `SPARK_DS_READ_MAX_ROWS`.
  int32_t kind;
  // At least 1, if `kind` limits rows.
  int64_t max_rows;
} SparkDsReadLimit;

// The input of `latest_offset`.
typedef struct SparkDsLatestOffsetInfo {
  // The size of this struct.
  int64_t size;
  // The offset that has been read up to.
  const char *start;
  // Never NULL.
  const struct SparkDsReadLimit *limit;
  // Where an `AvailableNow` run ends, or NULL.
  const char *run_end;
} SparkDsLatestOffsetInfo;

// The input of `stream_partitions`.
typedef struct SparkDsStreamPartitionsInfo {
  // The size of this struct.
  int64_t size;
  // The offset before the micro-batch.
  const char *start;
  // Its last offset.
  const char *end;
} SparkDsStreamPartitionsInfo;

// The input of `commit_offset`.
typedef struct SparkDsCommitOffsetInfo {
  // The size of this struct.
  int64_t size;
  // Nothing up to this offset is asked for again.
  const char *end;
} SparkDsCommitOffsetInfo;

// The running task. It lives until its stream is released or its data writer closed.
typedef struct SparkDsTaskContext {
  // The size of this struct.
  int64_t size;
  // The task's stage.
  int32_t stage_id;
  // The stage's attempt, from 0.
  int32_t stage_attempt_number;
  // The index in the planned partitions; for a writer, the task's partition.
  int32_t partition_id;
  // The task's attempt, from 0.
  int32_t attempt_number;
  // Unique within the application.
  int64_t task_attempt_id;
  // Whether the work is no longer wanted. Any thread may ask.
  bool (*is_interrupted)(const struct SparkDsTaskContext *task);
} SparkDsTaskContext;

// The input of `read`.
typedef struct SparkDsReadInfo {
  // The size of this struct.
  int64_t size;
  // `SPARK_DS_READ_BATCH` or `SPARK_DS_READ_MICRO_BATCH`.
  int32_t kind;
  // The pruned schema, which the stream must have. The library may move it.
  struct ArrowSchema *schema;
  // What the reader gave `set_state`.
  const uint8_t *reader_state;
  // Its length.
  int64_t reader_state_length;
  // What the reader gave `add_partition`.
  const uint8_t *partition;
  // Its length.
  int64_t partition_length;
} SparkDsReadInfo;

// The input of `commit` and `abort`.
typedef struct SparkDsFinishWriteInfo {
  // The size of this struct.
  int64_t size;
  // The micro-batch, or -1 in a batch write.
  int64_t epoch_id;
  // Each partition's commit message; in `abort`, NULL for a missing one.
  const uint8_t *const *messages;
  // Their lengths.
  const int64_t *message_lengths;
  // The length of both lists.
  int64_t num_messages;
  // 1 if the host refused the writer before any task ran.
  int64_t rejected;
} SparkDsFinishWriteInfo;

// The input of `create_data_writer`.
typedef struct SparkDsDataWriterInfo {
  // The size of this struct.
  int64_t size;
  // The schema of every batch. The library may move it.
  struct ArrowSchema *schema;
  // What the writer gave `set_state`.
  const uint8_t *writer_state;
  // Its length.
  int64_t writer_state_length;
  // The micro-batch, or -1 in a batch write.
  int64_t epoch_id;
} SparkDsDataWriterInfo;

// The input of `commit_data_writer` and `abort_data_writer`.
typedef struct SparkDsFinishDataWriterInfo {
  // The size of this struct.
  int64_t size;
} SparkDsFinishDataWriterInfo;

// A superset of the values that one column has in matching rows.
typedef struct SparkDsDomain {
  // The size of this struct.
  int64_t size;
  // Field indices into the reader's full schema, through structs only.
  const int32_t *path;
  // The length of `path`.
  int64_t path_length;
  // Whether a null can match.
  bool null_allowed;
  // Whether NaN can match.
  bool nan_allowed;
  // Sorted, disjoint ranges of the other values that can match; NULL for all of them.
  // A struct array of `low`, `high` (null if unbounded), `low_inclusive` and `high_inclusive`.
  struct ArrowArray *ranges;
  // The schema of `ranges`. The library may move both.
  struct ArrowSchema *ranges_schema;
} SparkDsDomain;

// A library's functions. Those of an operation that it lacks are NULL.
//
// Every library has `create` and `close`. Beyond those, an operation needs:
// - batch read: `create_reader`, `partitions`, `close_reader` and `read`;
// - streaming read: `create_stream_reader`, `initial_offset`, `latest_offset`,
//   `stream_partitions`, `close_stream_reader` and `read`;
// - either write: `create_writer`, and all from `commit` to `close_data_writer`.
//
// A table may be cut short: a slot exists only if it ends within `size`. A schema passed in may
// be moved by the library; the host releases it otherwise.
typedef struct SparkDsLibrary {
  // The size of this table.
  int64_t size;
  // The version of the interface that the library implements.
  int32_t abi_version;
  // Describes this thread's last failure. Optional.
  const char *(*last_error)(void);
  // Makes a source from its options, and reports its capability bits.
  int (*create)(const struct SparkDsCreateInfo *info, uint64_t *capabilities, void **out);
  // Infers the schema. Optional.
  int (*schema)(void *source, struct ArrowSchema *out);
  // Starts a batch scan of the full schema. The reader outlives the source.
  int (*create_reader)(void *source,
                       struct ArrowSchema *schema,
                       const struct SparkDsReaderInfo *info,
                       void **out);
  // Starts a run of a streaming query.
  int (*create_stream_reader)(void *source,
                              struct ArrowSchema *schema,
                              const struct SparkDsStreamReaderInfo *info,
                              void **out);
  // Starts a write, just before its tasks.
  int (*create_writer)(void *source,
                       struct ArrowSchema *schema,
                       const struct SparkDsWriteInfo *info,
                       SparkDsSink set_state,
                       void *context,
                       void **out);
  // Frees a source.
  void (*close)(void *source);
  // Offers a row limit. Optional.
  int (*push_limit)(void *reader, int32_t limit, bool *applied);
  // Names the top-level columns that will be read, possibly none. Optional.
  int (*prune_columns)(void *reader, const char *const *columns, int64_t count);
  // Splits the scan into partitions, with one state for all of them.
  int (*partitions)(void *reader,
                    const struct SparkDsPartitionsInfo *info,
                    SparkDsSink add_partition,
                    SparkDsSink set_state,
                    void *context);
  // Frees a reader.
  void (*close_reader)(void *reader);
  // Says where a new query starts, as one line of JSON.
  int (*initial_offset)(void *reader,
                        const struct SparkDsInitialOffsetInfo *info,
                        SparkDsSink set_offset,
                        void *context);
  // Says where the next micro-batch ends.
  int (*latest_offset)(void *reader,
                       const struct SparkDsLatestOffsetInfo *info,
                       SparkDsSink set_offset,
                       void *context);
  // Splits a micro-batch into partitions.
  int (*stream_partitions)(void *reader,
                           const struct SparkDsStreamPartitionsInfo *info,
                           SparkDsSink add_partition,
                           SparkDsSink set_state,
                           void *context);
  // Reports that a micro-batch is done. Optional.
  int (*commit_offset)(void *reader, const struct SparkDsCommitOffsetInfo *info);
  // Frees a stream reader.
  void (*close_stream_reader)(void *reader);
  // Opens one partition on an executor. May repeat or overlap for one partition.
  int (*read)(const struct SparkDsTaskContext *task,
              const struct SparkDsReadInfo *info,
              struct ArrowArrayStream *out);
  // Publishes a write.
  int (*commit)(void *writer, const struct SparkDsFinishWriteInfo *info);
  // Discards a write, also after a failed `commit`.
  int (*abort)(void *writer, const struct SparkDsFinishWriteInfo *info);
  // Frees a writer.
  void (*close_writer)(void *writer);
  // Starts one task's part of a write.
  int (*create_data_writer)(const struct SparkDsTaskContext *task,
                            const struct SparkDsDataWriterInfo *info,
                            void **out);
  // Takes a batch, which the library may move and keep.
  int (*write)(void *writer, struct ArrowArray *batch);
  // Ends a task's part, with a message for `commit`.
  int (*commit_data_writer)(void *writer,
                            const struct SparkDsFinishDataWriterInfo *info,
                            SparkDsSink set_message,
                            void *context);
  // Discards a task's part.
  int (*abort_data_writer)(void *writer, const struct SparkDsFinishDataWriterInfo *info);
  // Frees a data writer.
  void (*close_data_writer)(void *writer);
  // Sets the limit of each micro-batch. Required with `SPARK_DS_ADMISSION_CONTROL`.
  int (*default_read_limit)(void *reader, struct SparkDsReadLimit *limit);
  // Offers filters by which to skip data. Optional.
  int (*push_domains)(void *reader,
                      const struct SparkDsDomain *const *domains,
                      int64_t count,
                      bool *used);
} SparkDsLibrary;

// The entry point, called once per process. The table it gives must live until exit.
typedef int (*SparkDsInit)(const struct SparkDsHost *host, const struct SparkDsLibrary **library);

// What Ferrule offers a library beyond `SparkDsHost`. It lives until the process exits.
//
// Any thread may call these. A `task` is the very pointer that `read` or `create_data_writer` got,
// for as long as that is valid.
typedef struct FerruleHost {
  // The size of this struct.
  int64_t size;
  // Adds to a counter that `counters` has declared; other names and negative amounts are
  // ignored. With a NULL `task`, it counts for the scan that the calling thread is planning.
  void (*count)(const struct SparkDsTaskContext *task, const char *name, int64_t amount);
  // Counts memory that the library is about to use against the task's limit, and returns
  // whether it may. It can block. Pass `optional` if the library can go on without the memory:
  // the host then keeps some back for others. After any other refusal, the library should fail.
  //
  // The host counts a batch itself once `get_next` has returned it.
  bool (*reserve)(const struct SparkDsTaskContext *task, int64_t bytes, bool optional);
  // Gives reserved bytes back. The rest go back when the stream is released or the data writer
  // is closed.
  void (*release)(const struct SparkDsTaskContext *task, int64_t bytes);
  // Says where the next batch of the task's stream and those after it come from, for Spark's
  // `input_file_name`: `length` bytes from `start` of the file at `uri`. A length of -1 is not
  // known, and a NULL `uri` is no file.
  void (*set_input_file)(const struct SparkDsTaskContext *task,
                         const char *uri,
                         int64_t start,
                         int64_t length);
} FerruleHost;

// Settings, with keys in their exact letter case. A value may be a secret.
typedef struct FerruleSettings {
  // The size of this struct.
  int64_t size;
  // The keys, each once.
  const char *const *keys;
  // Their values, by position.
  const char *const *values;
  // The length of both lists.
  int64_t count;
} FerruleSettings;

// What `create_with` gets beyond the input of `create`.
//
// The settings are those that `wanted_settings` names, and always `fs.defaultFS` and its
// deprecated name `fs.default.name`. A key that is named in full and not set comes with its
// default, if it has one.
typedef struct FerruleCreateInfo {
  // The size of this struct.
  int64_t size;
  // The SQL settings of the query's session. Any user can set any key here, Hadoop's too.
  const struct FerruleSettings *session;
  // The application's Hadoop configuration, with variables expanded and nothing of a session's.
  const struct FerruleSettings *hadoop;
  // How many tasks Spark's own file scans aim to keep busy, or 0 if that is not known.
  int64_t parallelism;
} FerruleCreateInfo;

// How much the partitions of a scan hold. The host sets each number to -1, for "not known".
//
// Spark chooses how to join by the size, which is the first of `bytes`, `bytes_of_all_columns` and
// `rows` that is known.
typedef struct FerruleEstimate {
  // The size of this struct.
  int64_t size;
  // The rows.
  int64_t rows;
  // Not 0 if there are never more than `rows`. Only then is Spark told the number, since it drops
  // limits, sorts and aggregates that so few rows do not need.
  int64_t rows_are_upper_bound;
  // The bytes of the columns that are read.
  int64_t bytes;
  // The bytes of all columns, such as the lengths of files. The host takes the share of the
  // columns that are read, going by their types.
  int64_t bytes_of_all_columns;
} FerruleEstimate;

// Declares a counter of a source's scans, or with `of_writes` of its writes. Spark's SQL tab shows
// it under `name`, which must not be empty. Call it only during the call that it was given to, on
// that call's thread.
typedef void (*FerruleDeclareCounter)(void *context, const char *name, int32_t unit, bool of_writes);

// A library's further functions. Each is optional, and `last_error` describes their failures too.
typedef struct FerruleLibrary {
  // The size of this table.
  int64_t size;
  // Called in place of `create`, which other hosts still need.
  int (*create_with)(const struct SparkDsCreateInfo *info,
                     const struct FerruleCreateInfo *more,
                     uint64_t *capabilities,
                     void **out);
  // Gives `add_key` each key that `create_with` should get for the source `name`, with no NUL.
  // A key that ends in `.` stands for all that start with it and are set. It is asked often,
  // from any thread, and must give the same keys each time.
  int (*wanted_settings)(const char *name, SparkDsSink add_key, void *context);
  // Takes the schema that a user gave to a batch read, and may put one with those columns in
  // another order, or with more, in `out`. Leaving `out` alone keeps the schema as it is. The
  // library may move `given`.
  int (*complete_schema)(void *source, struct ArrowSchema *given, struct ArrowSchema *out);
  // Sets the `FERRULE_SCAN_*` bits of the source `name` in `out`, which starts as 0. It is asked
  // often, from any thread, and must give the same bits each time.
  int (*scan_features)(const char *name, uint64_t *out);
  // Follows `prune_columns` if the query needs only some fields of the structs in those columns.
  // `schema` is the one that `read` will get. The library may move it.
  int (*prune_fields)(void *reader, struct ArrowSchema *schema);
  // Follows `partitions`, and tells Spark's optimizer about them. It may fill in `estimate`, and
  // give `add_filter_column` the name of each top-level column whose domain would rule out
  // partitions. When a join or a subquery limits such a column while the query runs, a second
  // reader plans the scan again with that domain.
  int (*advise)(void *reader,
                struct FerruleEstimate *estimate,
                SparkDsSink add_filter_column,
                void *context);
  // Follows `partitions`, once for each. It gives `add_host` the name of each machine on which
  // that partition is best read. Spark may still read it anywhere.
  int (*partition_hosts)(void *reader, int64_t index, SparkDsSink add_host, void *context);
  // The same for the partitions that `stream_partitions` has just given.
  int (*stream_partition_hosts)(void *reader, int64_t index, SparkDsSink add_host, void *context);
  // Gives `declare` each counter of the source `name`. It is asked often, from any thread, and
  // must give the same counters each time.
  int (*counters)(const char *name, FerruleDeclareCounter declare, void *context);
} FerruleLibrary;

// The optional second entry point, called once, after `spark_ds_init` has succeeded. The table it
// gives must live until exit. Other hosts never call it, so a library must work without.
//
// Each `Ferrule*` struct starts with its size and grows only at its end. Either side may be the
// newer one: a field that does not end within `size` counts as zero or NULL, which always means
// "not offered", and fields that the reader does not know are ignored.
typedef int (*FerruleInit)(const struct FerruleHost *host, const struct FerruleLibrary **library);

// The entry points are exported even if other symbols are hidden.
#ifdef _WIN32
#define FERRULE_EXPORT __declspec(dllexport)
#else
#define FERRULE_EXPORT __attribute__((visibility("default")))
#endif

// The one function that must be defined: see `SparkDsInit`.
FERRULE_EXPORT int spark_ds_init(const SparkDsHost *host, const SparkDsLibrary **library);

// Optional: see `FerruleInit`.
FERRULE_EXPORT int ferrule_init(const FerruleHost *host, const FerruleLibrary **library);

// Lists the library's data sources in its file, for `ferrule pack`. Spark does not need it.
// Use it once, outside any function: FERRULE_DATA_SOURCES("first\0" "second");
#if defined(_MSC_VER)
#define FERRULE_DATA_SOURCES(names) \
  __pragma(section(".ferrule", read)) __declspec(allocate(".ferrule")) \
  __declspec(dllexport) extern const char ferrule_data_sources[] = names
#elif defined(__APPLE__)
#define FERRULE_DATA_SOURCES(names) \
  __attribute__((used, section("__DATA,__ferrule"))) static const char ferrule_data_sources[] = names
#else
// Exported, as a linker may otherwise drop a section that nothing refers to.
#define FERRULE_DATA_SOURCES(names) \
  extern __attribute__((visibility("default"))) const char ferrule_data_sources[]; \
  __attribute__((used, section(".ferrule"))) const char ferrule_data_sources[] = names
#endif

#ifdef __cplusplus
}
#endif

#endif  // SPARK_DATASOURCE_H
