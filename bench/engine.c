// A native engine that does the least: it sums the int columns of a stream.
//
// It gets the stream from Ferrule, or by calling the same library itself.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <stdlib.h>

#include "spark_datasource.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_ferrule_bench_NativeEngine_##name
#define UNUSED __attribute__((unused))

static struct ArrowArrayStream stream;
static struct ArrowSchema schema;
static const SparkDsLibrary* library;

static void check(bool holds) {
  if (!holds) abort();
}

static bool never(const SparkDsTaskContext* task UNUSED) { return false; }

static void keep(struct ArrowSchema* lent) { lent->release = NULL; }

NATIVE(jlong, address)(JNIEnv* env UNUSED, jclass class UNUSED) { return (jlong)&stream; }

// Finds the library that has made the stream's arrays, so that both ways serve the same memory.
NATIVE(void, findLibrary)(JNIEnv* env UNUSED, jclass class UNUSED) {
  static const SparkDsHost host = {.size = sizeof host, .abi_version = SPARK_DS_ABI_VERSION};
  struct ArrowArray batch = {0};
  Dl_info file;
  if (schema.release != NULL) schema.release(&schema);
  check(stream.get_schema(&stream, &schema) == 0 && stream.get_next(&stream, &batch) == 0);
  check(dladdr(batch.release, &file) != 0);
  __typeof__(spark_ds_init)* init = dlsym(dlopen(file.dli_fname, RTLD_NOW), "spark_ds_init");
  check(init(&host, &library) == 0);
  batch.release(&batch);
  stream.release(&stream);
}

NATIVE(void, openDirectly)(JNIEnv* env, jclass class UNUSED, jbyteArray state, jbyteArray part) {
  static const SparkDsTaskContext task = {.size = sizeof task, .is_interrupted = never};
  struct ArrowSchema lent = schema;
  lent.release = keep;
  jbyte* state_bytes = (*env)->GetByteArrayElements(env, state, NULL);
  jbyte* part_bytes = (*env)->GetByteArrayElements(env, part, NULL);
  SparkDsReadInfo info = {
      .size = sizeof info,
      .kind = SPARK_DS_READ_BATCH,
      .schema = &lent,
      .reader_state = (const uint8_t*)state_bytes,
      .reader_state_length = (*env)->GetArrayLength(env, state),
      .partition = (const uint8_t*)part_bytes,
      .partition_length = (*env)->GetArrayLength(env, part),
  };
  check(library->read(&task, &info, &stream) == 0);
  (*env)->ReleaseByteArrayElements(env, state, state_bytes, JNI_ABORT);
  (*env)->ReleaseByteArrayElements(env, part, part_bytes, JNI_ABORT);
}

NATIVE(jlong, sum)(JNIEnv* env UNUSED, jclass class UNUSED) {
  jlong sum = 0;
  for (;;) {
    struct ArrowArray batch = {0};
    check(stream.get_next(&stream, &batch) == 0);
    if (batch.release == NULL) break;
    for (int64_t column = 0; column < batch.n_children; column++) {
      const int32_t* values = batch.children[column]->buffers[1];
      for (int64_t row = 0; row < batch.length; row++) sum += values[row];
    }
    batch.release(&batch);
  }
  stream.release(&stream);
  return sum;
}
