// The Spark data source `my_source`: the numbers below the option `rows`, in the column `id`.

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "spark_datasource.h"

FERRULE_DATA_SOURCES("my_source");

enum { PARTITION_ROWS = 100000, BATCH_ROWS = 8192 };

// Spark calls from many threads, and asks the one that failed for its message.
static _Thread_local const char* error;

static const char* last_error(void) { return error; }

static int fail(int status, const char* message) {
  error = message;
  return status;
}

// Arrow. A struct and its child are allocated apart, as a consumer may keep only the child.

typedef struct {
  struct ArrowSchema id, *children[1];
} Fields;

typedef struct {
  struct ArrowArray id, *children[1];
  const void* buffers[1];
} Columns;

typedef struct {
  const void* buffers[2];
  int64_t values[BATCH_ROWS];
} Ids;

static void release_schema(struct ArrowSchema* schema) {
  struct ArrowSchema* child = schema->n_children ? schema->children[0] : NULL;
  if (child && child->release) child->release(child);
  free(schema->private_data);
  schema->release = NULL;
}

static void release_array(struct ArrowArray* array) {
  struct ArrowArray* child = array->n_children ? array->children[0] : NULL;
  if (child && child->release) child->release(child);
  free(array->private_data);
  array->release = NULL;
}

static int make_schema(bool has_id, struct ArrowSchema* out) {
  Fields* fields = malloc(sizeof *fields);
  if (!fields) return fail(ENOMEM, "out of memory");
  *fields = (Fields){{.format = "l", .name = "id", .release = release_schema}, {&fields->id}};
  *out = (struct ArrowSchema){.format = "+s",
                              .n_children = has_id,
                              .children = fields->children,
                              .release = release_schema,
                              .private_data = fields};
  return 0;
}

static int make_batch(bool has_id, int64_t first, int64_t rows, struct ArrowArray* out) {
  Columns* columns = calloc(1, sizeof *columns);
  Ids* ids = has_id ? malloc(sizeof *ids) : NULL;
  if (!columns || (has_id && !ids)) {
    free(columns);
    free(ids);
    return fail(ENOMEM, "out of memory");
  }
  if (has_id) {
    for (int64_t row = 0; row < rows; row++) ids->values[row] = first + row;
    ids->buffers[0] = NULL;  // No value is null.
    ids->buffers[1] = ids->values;
    columns->id = (struct ArrowArray){.length = rows,
                                      .n_buffers = 2,
                                      .buffers = ids->buffers,
                                      .release = release_array,
                                      .private_data = ids};
    columns->children[0] = &columns->id;
  }
  *out = (struct ArrowArray){.length = rows,
                             .n_buffers = 1,
                             .n_children = has_id,
                             .buffers = columns->buffers,
                             .children = columns->children,
                             .release = release_array,
                             .private_data = columns};
  return 0;
}

// The driver. A source and a reader are each a number of rows.

typedef struct {
  int64_t start, end;
} Partition;

static int new_handle(int64_t rows, void** out) {
  int64_t* handle = malloc(sizeof *handle);
  if (!handle) return fail(ENOMEM, "out of memory");
  *handle = rows;
  *out = handle;
  return 0;
}

static int create(const SparkDsCreateInfo* info, uint64_t* capabilities, void** out) {
  int64_t rows = 10;
  for (int64_t i = 0; i < info->num_options; i++) {
    if (strcmp(info->option_keys[i], "rows") != 0) continue;
    char* end;
    errno = 0;
    rows = strtoll(info->option_values[i], &end, 10);
    if (errno || *end || end == info->option_values[i] || rows < 0) {
      return fail(EINVAL, "option `rows` must be a whole number, and not negative");
    }
  }
  *capabilities = SPARK_DS_BATCH_READ;
  return new_handle(rows, out);
}

static int infer_schema(void* source, struct ArrowSchema* out) {
  (void)source;
  return make_schema(true, out);
}

static int create_reader(void* source, struct ArrowSchema* schema, const SparkDsReaderInfo* info,
                         void** out) {
  (void)schema, (void)info;  // Spark compares a user's schema with that of each stream.
  return new_handle(*(int64_t*)source, out);
}

static int partitions(void* reader, const SparkDsPartitionsInfo* info, SparkDsSink add_partition,
                      SparkDsSink set_state, void* context) {
  (void)info, (void)set_state;
  int64_t rows = *(int64_t*)reader;
  for (Partition next = {0, 0}; next.start < rows; next.start = next.end) {
    next.end = rows - next.start > PARTITION_ROWS ? next.start + PARTITION_ROWS : rows;
    add_partition(context, (const uint8_t*)&next, sizeof next);
  }
  return 0;
}

// An executor. It has only the bytes of a partition, and the columns that the query needs.

typedef struct {
  Partition left;
  bool has_id;
} Cursor;

static int get_schema(struct ArrowArrayStream* stream, struct ArrowSchema* out) {
  return make_schema(((Cursor*)stream->private_data)->has_id, out);
}

static int get_next(struct ArrowArrayStream* stream, struct ArrowArray* out) {
  Cursor* cursor = stream->private_data;
  int64_t first = cursor->left.start, rows = cursor->left.end - first;
  if (rows == 0) {
    out->release = NULL;  // The end.
    return 0;
  }
  if (rows > BATCH_ROWS) rows = BATCH_ROWS;
  cursor->left.start += rows;
  return make_batch(cursor->has_id, first, rows, out);
}

static const char* get_last_error(struct ArrowArrayStream* stream) {
  (void)stream;
  return "out of memory";  // Nothing else can fail.
}

static void release_stream(struct ArrowArrayStream* stream) {
  free(stream->private_data);
  stream->release = NULL;
}

static int read_partition(const SparkDsTaskContext* task, const SparkDsReadInfo* info,
                          struct ArrowArrayStream* out) {
  (void)task;
  if (info->partition_length != sizeof(Partition)) return fail(EINVAL, "unknown partition");
  Cursor* cursor = malloc(sizeof *cursor);
  if (!cursor) return fail(ENOMEM, "out of memory");
  memcpy(&cursor->left, info->partition, sizeof cursor->left);
  cursor->has_id = info->schema->n_children > 0;  // `count()` needs no column.
  *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, cursor};
  return 0;
}

int spark_ds_init(const SparkDsHost* host, const SparkDsLibrary** library) {
  static const SparkDsLibrary table = {
      .size = sizeof table,
      .abi_version = SPARK_DS_ABI_VERSION,
      .last_error = last_error,
      .create = create,
      .schema = infer_schema,
      .close = free,
      .create_reader = create_reader,
      .partitions = partitions,
      .close_reader = free,
      .read = read_partition,
  };
  (void)host;
  *library = &table;
  return 0;
}
