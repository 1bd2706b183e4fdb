// The slots of batch and streaming reads.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/faults.h"
#include "../common/inputs.h"
#include "../common/journal.h"
#include "adapters.h"

static int create_reader(void* source, ArrowSchema* schema, const ReaderInfo* info, void** out) {
  EXPECT(options_of(source), info->size == sizeof *info && *out == NULL);
  return status(reader_create(source, schema, (Reader**)out));
}

// Gives `path;null_allowed;nan_allowed;file of the ranges`.
static char* describe_domain(Options options, const Domain* domain) {
  static const uint8_t zeros[sizeof domain->padding];
  EXPECT(options, domain->size == sizeof *domain && !memcmp(domain->padding, zeros, sizeof zeros));
  EXPECT(options, (domain->ranges == NULL) == (domain->ranges_schema == NULL));
  char* description;
  size_t length;
  FILE* text = open_memstream(&description, &length);
  for (int64_t i = 0; i < domain->path_length; i++) fprintf(text, "%d ", domain->path[i]);
  fprintf(text, ";%d;%d;", domain->null_allowed, domain->nan_allowed);
  if (domain->ranges != NULL) {
    char* path = record_array(options, domain->ranges_schema, domain->ranges);
    fputs(path, text);
    free(path);
    move_array_if_asked(options, domain->ranges);
    move_schema_if_asked(options, domain->ranges_schema);
  }
  fclose(text);
  return description;
}

// Whether a flaw makes the library take the domain of a bigint or double column for empty.
static bool seems_empty(Options options, const Domain* domain) {
  const ArrowArray* ranges = domain->ranges;
  if (option(options, "flaw") == NULL || ranges == NULL) return false;
  if (domain->null_allowed && !has_flaw(options, "forgets_null")) return false;
  if (domain->nan_allowed && !has_flaw(options, "forgets_nan")) return false;
  if (ranges->length != 1 || !has_flaw(options, "open_bounds")) return ranges->length == 0;
  const ArrowArray *low = ranges->children[0], *high = ranges->children[1];
  return low->null_count + high->null_count == 0 && !memcmp(low->buffers[1], high->buffers[1], 8);
}

static int push_domains(void* reader, const Domain* const* domains, int64_t count, bool* used) {
  for (int64_t i = 0; i < count; i++) {
    if (seems_empty(options_of(reader), domains[i])) reader_skip_all(reader);
  }
  switch_script_if_asked(reader, "filtered_script");
  char** filters = calloc(count + 1, sizeof *filters);
  for (int64_t i = 0; i < count; i++) filters[i] = describe_domain(options_of(reader), domains[i]);
  bool pushed = reader_push_filters(reader, (const char* const*)filters, count, used);
  for (int64_t i = 0; i < count; i++) free(filters[i]);
  free(filters);
  return status(pushed);
}

static int push_limit(void* reader, int32_t limit, bool* applied) {
  return status(reader_push_limit(reader, limit, applied));
}

static int prune_columns(void* reader, const char* const* columns, int64_t count) {
  EXPECT(options_of(reader), columns != NULL);
  return status(reader_prune_columns(reader, columns, count));
}

static int pour_plan(Options state, int64_t count, Sink add_partition, Sink set_state,
                     void* context) {
  int64_t first = option_number(state, FIRST_PARTITION, 0);
  for (int64_t i = 0; i < count; i++) pour_text(add_partition, context, DIGITS(first + i));
  pour(set_state, context, state.packed, state.length);
  misuse_if_asked(state, "add_partition", add_partition, context);
  misuse_if_asked(state, "set_state", set_state, context);
  return 0;
}

static int partitions(void* reader, const PartitionsInfo* info, Sink add_partition, Sink set_state,
                      void* context) {
  count_plan();
  EXPECT(options_of(reader), info->size == sizeof *info);
  int64_t count;
  if (!reader_partitions(reader, &count)) return FAILURE_STATUS;
  return pour_plan(options_of(reader), count, add_partition, set_state, context);
}

static void close_reader(void* reader) { reader_close(reader); }

static int create_stream_reader(void* source, ArrowSchema* schema, const StreamReaderInfo* info,
                                void** out) {
  EXPECT(options_of(source), info->size == sizeof *info && *out == NULL);
  return status(
      stream_reader_create(source, schema, info->checkpoint_location, (StreamReader**)out));
}

static int default_read_limit(void* reader, ReadLimit* limit) {
  Options options = options_of(reader);
  EXPECT(options, limit->size == sizeof *limit && limit->kind == READ_ALL_AVAILABLE);
  if (!option_is(options, "max_rows", "unlimited")) {
    limit->kind = option_number(options, "limit_kind", READ_MAX_ROWS);
    limit->max_rows = option_number(options, "max_rows", 0);
  }
  return status(stream_reader_default_limit(reader));
}

static int initial_offset(void* reader, const InitialOffsetInfo* info, Sink sink, void* context) {
  EXPECT(options_of(reader), info->size == sizeof *info);
  const char* offset;
  if (!stream_reader_initial_offset(reader, &offset)) return FAILURE_STATUS;
  pour_text(sink, context, offset);
  misuse_if_asked(options_of(reader), "initial_offset", sink, context);
  return 0;
}

static int latest_offset(void* reader, const LatestOffsetInfo* info, Sink sink, void* context) {
  Options options = options_of(reader);
  const ReadLimit* limit = info->limit;
  EXPECT(options, info->size == sizeof *info && info->start != NULL);
  EXPECT(options, limit->size == sizeof *limit && limit->padding == 0);
  bool limited = limit->kind == READ_MAX_ROWS;
  EXPECT(options, limited ? limit->max_rows > 0 : limit->kind == READ_ALL_AVAILABLE);
  OffsetRequest request = {info->start, limited ? limit->max_rows : 0, info->run_end};
  const char* offset;
  if (!stream_reader_latest_offset(reader, &request, &offset)) return FAILURE_STATUS;
  pour_text(sink, context, offset);
  misuse_if_asked(options, "latest_offset", sink, context);
  return 0;
}

static int stream_partitions(void* reader, const StreamPartitionsInfo* info, Sink add_partition,
                             Sink set_state, void* context) {
  count_plan();
  EXPECT(options_of(reader), info->size == sizeof *info);
  int64_t count;
  if (!stream_reader_partitions(reader, info->start, info->end, &count)) return FAILURE_STATUS;
  return pour_plan(stream_reader_state(reader), count, add_partition, set_state, context);
}

static int commit_offset(void* reader, const CommitOffsetInfo* info) {
  EXPECT(options_of(reader), info->size == sizeof *info);
  return status(stream_reader_commit(reader, info->end));
}

static void close_stream_reader(void* reader) { stream_reader_close(reader); }

static int read_partition(const TaskContext* task, const ReadInfo* info, ArrowArrayStream* out) {
  Options state = options_copy(info->reader_state, info->reader_state_length);
  int32_t kind = option(state, FIRST_PARTITION) != NULL ? READ_MICRO_BATCH : READ_BATCH;
  EXPECT(state, info->size == sizeof *info && info->kind == kind && info->padding == 0);
  EXPECT(state, info->partition != NULL);
  if (info->partition_length > 0) {
    char* index = strndup((const char*)info->partition, info->partition_length);
    EXPECT(state, task->partition_id == atoi(index) - option_number(state, FIRST_PARTITION, 0));
    free(index);
  }
  accept_schema(state, "read_schema", info->schema);
  log_if_asked(state, "read");
  if (!account_for(state, task)) return FAILURE_STATUS;
  return status(
      stream_open(state, info->partition, info->partition_length, task_of(state, task), out));
}

void fill_read_slots(Library* library) {
  library->create_reader = create_reader;
  library->push_domains = push_domains;
  library->push_limit = push_limit;
  library->prune_columns = prune_columns;
  library->partitions = partitions;
  library->close_reader = close_reader;
  library->create_stream_reader = create_stream_reader;
  library->default_read_limit = default_read_limit;
  library->initial_offset = initial_offset;
  library->latest_offset = latest_offset;
  library->stream_partitions = stream_partitions;
  library->commit_offset = commit_offset;
  library->close_stream_reader = close_stream_reader;
  library->read = read_partition;
}
