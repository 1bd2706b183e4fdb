// The least that a library in plain C can do for each batch: copy one struct.
//
// It passes all calls on to the benchmark's SDK library, so that both serve the same memory in one
// JVM. With the option `replay`, it first takes all batches, and then serves them that many times.

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "spark_datasource.h"

static const SparkDsLibrary* sdk;
// Of the latest query, or -1. The benchmark runs one at a time, in local mode.
static int64_t passes;

typedef struct {
  struct ArrowArrayStream original;
  struct ArrowArray* batches;
  int64_t count, next, left;
} Replay;

static int create(const SparkDsCreateInfo* info, uint64_t* capabilities, void** out) {
  passes = -1;
  for (int64_t i = 0; i < info->num_options; i++) {
    if (strcmp(info->option_keys[i], "replay") == 0) passes = atoll(info->option_values[i]);
  }
  return sdk->create(info, capabilities, out);
}

static int get_schema(struct ArrowArrayStream* stream, struct ArrowSchema* out) {
  Replay* replay = stream->private_data;
  return replay->original.get_schema(&replay->original, out);
}

static void keep(struct ArrowArray* batch) { batch->release = NULL; }

static int get_next(struct ArrowArrayStream* stream, struct ArrowArray* out) {
  Replay* replay = stream->private_data;
  out->release = NULL;
  if (replay->left-- > 0) {
    *out = replay->batches[replay->next++ % replay->count];
    out->release = keep;
  }
  return 0;
}

static const char* get_last_error(struct ArrowArrayStream* stream) {
  (void)stream;
  return NULL;
}

static void release(struct ArrowArrayStream* stream) {
  Replay* replay = stream->private_data;
  for (int64_t i = 0; i < replay->count; i++) replay->batches[i].release(&replay->batches[i]);
  replay->original.release(&replay->original);
  free(replay->batches);
  free(replay);
  stream->release = NULL;
}

static int read(const SparkDsTaskContext* task, const SparkDsReadInfo* info,
                struct ArrowArrayStream* out) {
  int status = sdk->read(task, info, out);
  if (status != 0 || passes < 0) return status;
  Replay* replay = calloc(1, sizeof *replay);
  replay->original = *out;
  for (;;) {
    struct ArrowArray batch = {0};
    if (replay->original.get_next(&replay->original, &batch) != 0) abort();
    if (batch.release == NULL) break;
    replay->batches = realloc(replay->batches, (replay->count + 1) * sizeof batch);
    replay->batches[replay->count++] = batch;
  }
  replay->left = passes * replay->count;
  *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, replay};
  return 0;
}

int spark_ds_init(const SparkDsHost* host, const SparkDsLibrary** library) {
  static SparkDsLibrary table;
  void* opened = dlopen(getenv("BENCH_SDK_LIBRARY"), RTLD_NOW);
  if (opened == NULL) return 1;
  __typeof__(spark_ds_init)* init = dlsym(opened, "spark_ds_init");
  if (init(host, &sdk) != 0) return 1;
  table = *sdk;
  table.create = create;
  table.read = read;
  *library = &table;
  return 0;
}
