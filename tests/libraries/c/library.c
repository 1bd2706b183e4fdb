// The test library for the C interface. tests/README.md lists the macros that make it misbehave.

#include <stdlib.h>

#include "../common/build.h"
#include "../common/faults.h"
#include "../common/journal.h"
#include "adapters.h"

#ifndef ABI_VERSION
#define ABI_VERSION 1
#endif
#ifndef INIT_STATUS
#define INIT_STATUS 0
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE sizeof(Library)
#endif

// Room for a table that is longer than any that the host knows.
static union {
  Library library;
  AnyFunction slots[40];
} table;

static uint64_t default_capabilities(Options options) {
  const Library* library = &table.library;
  uint64_t writes = CAPABILITY_BATCH_WRITE | CAPABILITY_STREAMING_WRITE |
                    CAPABILITY_BATCH_TRUNCATE | CAPABILITY_STREAMING_TRUNCATE;
  return (library->create_reader != NULL ? CAPABILITY_BATCH_READ : 0) |
         (library->create_stream_reader != NULL ? CAPABILITY_MICRO_BATCH_READ : 0) |
         (library->create_writer != NULL ? writes : 0) |
         (option(options, "max_rows") != NULL ? CAPABILITY_ADMISSION_CONTROL : 0);
}

static Options options_in(const CreateInfo* info) {
  Options options = {0};
  for (int64_t i = 0; i < info->num_options; i++) {
    options = options_with(options, info->option_keys[i], info->option_values[i]);
  }
  return options;
}

static int create(const CreateInfo* info, uint64_t* capabilities, void** out) {
  Options options = options_in(info);
  EXPECT(options, info->size == sizeof *info);
  EXPECT(options, *capabilities == 0 && *out == NULL);
  // Checked here because there is no journal yet in spark_ds_init, and the host must outlive it.
  EXPECT(options, host->size == sizeof *host && host->abi_version == 1 && host->padding == 0);
  EXPECT(options, host->spark_version[0] >= '3' && host->spark_version[0] <= '9');
  log_if_asked(options, "create");

  *capabilities = option_number(options, "capabilities", default_capabilities(options));
  static _Atomic uint64_t sources_made;
  if (has_flaw(options, "changing_capabilities")) *capabilities ^= sources_made++ % 2;
  return status(source_create(info->name, options, (Source**)out));
}

static int schema(void* source, ArrowSchema* out) { return status(source_schema(source, out)); }

static void close_source(void* source) { source_close(source); }

int spark_ds_init(const Host* given_host, const Library** out) {
  record_load_event("initialize");
  host = given_host;
  table.library = (Library){
      .size = TABLE_SIZE,
      .abi_version = ABI_VERSION,
      .last_error = source_last_error,
      .create = create,
      .schema = schema,
      .close = close_source,
  };
  fill_read_slots(&table.library);
  // A table that is cut short has no writer.
  if (TABLE_SIZE >= offsetof(Library, default_read_limit)) fill_write_slots(&table.library);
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

#ifdef EXTENSION_SIZE
static void record_settings(Options options, const char* kind, const Settings* settings) {
  EXPECT(options, settings->size >= (int64_t)sizeof *settings);
  const char** fields = calloc(2 * settings->count + 1, sizeof *fields);
  for (int64_t i = 0; i < settings->count; i++) {
    fields[2 * i] = settings->keys[i];
    fields[2 * i + 1] = settings->values[i];
  }
  record_call(options, kind, fields, 2 * settings->count);
  free(fields);
}

static int create_with(const CreateInfo* info, const MoreCreateInfo* more, uint64_t* capabilities,
                       void** out) {
  Options options = options_in(info);
  EXPECT(options, more->size >= (int64_t)sizeof *more);
  record_settings(options, "session", more->session);
  record_settings(options, "hadoop", more->hadoop);
  RECORD(options, "parallelism", DIGITS(more->parallelism));
  return create(info, capabilities, out);
}

static int wanted_settings(const char* name, Sink add_key, void* context) {
  (void)name;
  const char* keys[] = {
      "test.exact",
      "test.prefix.",
      "test.never",
      "fs.s3a.",
      "spark.sql.files.minPartitionNum",
      "spark.sql.parquet.datetimeRebaseModeInRead",
  };
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) pour_text(add_key, context, keys[i]);
  return 0;
}

// Answers with the schema that it would infer.
static int complete_schema(void* source, ArrowSchema* given, ArrowSchema* out) {
  (void)given;
  return schema(source, out);
}

int ferrule_init(const int64_t* host_size, const Extension** out) {
  static union {
    Extension known;
    AnyFunction slots[16];
  } second;
  second.known = (Extension){
      .size = EXTENSION_SIZE,
      .create_with = create_with,
      .wanted_settings = wanted_settings,
      .complete_schema = complete_schema,
  };
  fill_planning_slots(&second.known);
  size_t known = EXTENSION_SIZE < sizeof(Extension) ? EXTENSION_SIZE : sizeof(Extension);
  for (size_t slot = 1; slot < sizeof second / sizeof(AnyFunction); slot++) {
    if ((slot + 1) * sizeof(AnyFunction) > known) second.slots[slot] = abort;
  }
  *out = &second.known;
  return host == NULL || *host_size < 8;
}
#endif

#ifdef ACCOUNTING
int ferrule_init(const void* given, const void** out) { return accounting_init(given, out); }
#endif
