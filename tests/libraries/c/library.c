// The test library for the C interface. tests/README.md lists the macros that make it misbehave.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/build.h"
#include "../common/journal.h"
#include "../common/source.h"
#include "interface.h"

#ifndef ABI_VERSION
#define ABI_VERSION 1
#endif
#ifndef INIT_STATUS
#define INIT_STATUS 0
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE sizeof(Library)
#endif

// Unlike any errno or offset, so that a test can find it in a message.
enum { FAILURE_STATUS = 7341 };

static const Host* host;

static int status(bool succeeded) { return succeeded ? 0 : FAILURE_STATUS; }

static int create(const CreateInfo* info, uint64_t* capabilities, void** out) {
  Options options = {0};
  for (int64_t i = 0; i < info->num_options; i++) {
    options = options_with(options, info->option_keys[i], info->option_values[i]);
  }
  EXPECT(options, info->size == sizeof *info);
  EXPECT(options, *capabilities == 0 && *out == NULL);
  // Checked here because there is no journal yet in spark_ds_init, and the host must outlive it.
  EXPECT(options, host->size == sizeof *host && host->abi_version == 1 && host->padding == 0);
  EXPECT(options, host->spark_version[0] >= '3' && host->spark_version[0] <= '9');
  if (host->is_log_enabled(LOG_DEBUG)) host->log(LOG_DEBUG, "creating a test source");

  *capabilities = option_number(options, "capabilities", CAPABILITY_BATCH_READ);
  return status(source_create(info->name, options, (Source**)out));
}

static int schema(void* source, ArrowSchema* out) { return status(source_schema(source, out)); }

static int create_reader(void* source, ArrowSchema* schema, const ReaderInfo* info, void** out) {
  EXPECT(source_options(source), info->size == sizeof *info && *out == NULL);
  return status(source_create_reader(source, schema, (Reader**)out));
}

static void close_source(void* source) { source_close(source); }

static int prune_columns(void* reader, const char* const* columns, int64_t count) {
  EXPECT(reader_options(reader), columns != NULL);
  return status(reader_prune_columns(reader, columns, count));
}

// The host must copy at once, so the bytes are gone when this returns.
static void pour(Sink sink, void* context, const char* bytes, size_t length) {
  static void* (*const volatile overwrite)(void*, int, size_t) = memset;
  uint8_t* copy = memcpy(malloc(length + 1), bytes, length);
  sink(context, copy, length);
  free(overwrite(copy, '9', length));
}

static int partitions(void* reader, const PartitionsInfo* info, Sink add_partition, Sink set_state,
                      void* context) {
  Options state = reader_options(reader);
  EXPECT(state, info->size == sizeof *info);
  int64_t count;
  if (!reader_partitions(reader, &count)) return FAILURE_STATUS;
  for (int64_t i = 0; i < count; i++) {
    char digits[32];
    pour(add_partition, context, digits, snprintf(digits, sizeof digits, "%lld", (long long)i));
  }
  pour(set_state, context, state.packed, state.length);

  const uint8_t byte = '0';
  if (option_is(state, "sink", "empty")) add_partition(context, NULL, 0);
  if (option_is(state, "sink", "null_data")) add_partition(context, NULL, 1);
  if (option_is(state, "sink", "negative_length")) add_partition(context, &byte, -1);
  if (option_is(state, "sink", "huge_length")) add_partition(context, &byte, (1LL << 31) - 8);
  if (option_is(state, "sink", "second_state")) set_state(context, &byte, 1);
  return 0;
}

static void close_reader(void* reader) { reader_close(reader); }

// The task context must stay usable until the stream is released.
static void check_task_context(Options options, const void* context) {
  const TaskContext* task = context;
  EXPECT(options, task->size == sizeof *task);
  if (task->size == sizeof *task) task->is_interrupted(task);
}

static int read_partition(const TaskContext* task, const ReadInfo* info, ArrowArrayStream* out) {
  Options state = options_copy(info->reader_state, info->reader_state_length);
  EXPECT(state, info->size == sizeof *info && info->kind == READ_BATCH && info->padding == 0);
  EXPECT(state, info->partition != NULL);
  if (info->partition_length > 0) {
    char* digits = strndup((const char*)info->partition, info->partition_length);
    EXPECT(state, task->partition_id == atoi(digits));
    free(digits);
  }
  accept_schema(state, "read_schema", info->schema);
  CallbackCheck check = {check_task_context, task};
  return status(stream_open(state, info->partition, info->partition_length, check, out));
}

// Room for a table that is longer than any that the host knows.
static union {
  Library library;
  AnyFunction slots[40];
} table;

int spark_ds_init(const Host* given_host, const Library** out) {
  record_load_event("initialize");
  host = given_host;
  table.library = (Library){
      .size = TABLE_SIZE,
      .abi_version = ABI_VERSION,
      .last_error = source_last_error,
      .create = create,
      .schema = schema,
      .create_reader = create_reader,
      .close = close_source,
      .prune_columns = prune_columns,
      .partitions = partitions,
      .close_reader = close_reader,
      .read = read_partition,
  };
#ifdef EMPTY_SLOTS
#define EMPTY(slot) table.library.slot = NULL;
  EMPTY_SLOTS
#endif
  // A host that reads past the table's size, or calls a slot that it does not know, dies.
  size_t known = TABLE_SIZE < sizeof(Library) ? TABLE_SIZE : sizeof(Library);
  for (size_t slot = 2; slot < sizeof table / sizeof(AnyFunction); slot++) {
    if ((slot + 1) * sizeof(AnyFunction) > known) table.slots[slot] = abort;
  }
#ifdef NO_TABLE
  (void)out;
#else
  *out = &table.library;
#endif
  return INIT_STATUS;
}
