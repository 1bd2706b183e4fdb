// The methods of batch and streaming reads.

#include <memory>

#include "adapters.h"

static jobjectArray to_partitions(JNIEnv* env, Options state, int64_t count) {
  if (option_is(state, "no_result", "partitions")) return nullptr;
  jobjectArray partitions = env->NewObjectArray(count, env->FindClass("[B"), nullptr);
  if (option_is(state, "no_result", "partition")) return partitions;
  int64_t first = option_number(state, FIRST_PARTITION, 0);
  for (int64_t i = 0; i < count; i++) {
    LocalFrame frame(env);
    env->SetObjectArrayElement(partitions, i, to_bytes(env, std::to_string(first + i)));
  }
  return partitions;
}

BRIDGE(jlong, createReader)(JNIEnv* env, jclass, jlong handle, jlong schema) {
  Source* source = pointer<Source>(handle);
  Reader* reader = nullptr;
  bool created = reader_create(source, pointer<ArrowSchema>(schema), &reader);
  return handle_or_throw(env, created, reader, options_of(source));
}

BRIDGE(jbooleanArray, pushPredicates)(JNIEnv* env, jclass, jlong handle, jobjectArray array) {
  Reader* reader = pointer<Reader>(handle);
  Options options = options_of(reader);
  Texts predicates(env, array, from_string);
  auto used = std::make_unique<bool[]>(predicates.size() + 1);
  bool pushed = reader_push_filters(reader, predicates.data(), predicates.size(), used.get());
  if (!or_throw(env, pushed, options) || option_is(options, "no_result", "flags")) return nullptr;
  std::vector<jboolean> flags(used.get(), used.get() + predicates.size());
  flags.resize(option_number(options, "flag_count", flags.size()));
  jbooleanArray result = env->NewBooleanArray(flags.size());
  env->SetBooleanArrayRegion(result, 0, flags.size(), flags.data());
  return result;
}

BRIDGE(jboolean, pushLimit)(JNIEnv* env, jclass, jlong handle, jint limit) {
  Reader* reader = pointer<Reader>(handle);
  bool applied = false;
  bool pushed = reader_push_limit(reader, limit, &applied);
  return or_throw(env, pushed, options_of(reader)) && applied;
}

BRIDGE(jboolean, pruneColumns)(JNIEnv* env, jclass, jlong handle, jobjectArray columns) {
  Reader* reader = pointer<Reader>(handle);
  Texts names(env, columns, from_string);
  Options options = options_of(reader);
  return or_throw(env, reader_prune_columns(reader, names.data(), names.size()), options) &&
         !option_is(options, "prune", "no");
}

BRIDGE(jobjectArray, partitions)(JNIEnv* env, jclass, jlong handle) {
  Reader* reader = pointer<Reader>(handle);
  int64_t count;
  if (!or_throw(env, reader_partitions(reader, &count), options_of(reader))) return nullptr;
  return to_partitions(env, options_of(reader), count);
}

BRIDGE(jbyteArray, serializeReader)(JNIEnv* env, jclass, jlong handle) {
  Reader* reader = pointer<Reader>(handle);
  Options state = options_of(reader);
  return or_throw(env, reader_serialize(reader), state) ? to_state(env, state) : nullptr;
}

BRIDGE(void, closeReader)(JNIEnv* env, jclass, jlong handle) {
  Reader* reader = pointer<Reader>(handle);
  or_throw(env, reader_close(reader), options_of(reader));
}

BRIDGE(jlong, createStreamReader)(JNIEnv* env, jclass, jlong handle, jlong schema) {
  Source* source = pointer<Source>(handle);
  StreamReader* reader = nullptr;
  bool created = stream_reader_create(source, pointer<ArrowSchema>(schema), nullptr, &reader);
  return handle_or_throw(env, created, reader, options_of(source));
}

BRIDGE(jstring, initialOffset)(JNIEnv* env, jclass, jlong handle) {
  StreamReader* reader = pointer<StreamReader>(handle);
  const char* offset;
  bool found = stream_reader_initial_offset(reader, &offset);
  return or_throw(env, found, options_of(reader)) ? to_string(env, offset) : nullptr;
}

BRIDGE(jstring, latestOffset)(JNIEnv* env, jclass, jlong handle) {
  StreamReader* reader = pointer<StreamReader>(handle);
  const char* offset;
  bool found = stream_reader_latest_offset(reader, nullptr, &offset);
  return or_throw(env, found, options_of(reader)) ? to_string(env, offset) : nullptr;
}

BRIDGE(jobjectArray, streamPartitions)
(JNIEnv* env, jclass, jlong handle, jstring start, jstring end) {
  StreamReader* reader = pointer<StreamReader>(handle);
  int64_t count;
  bool planned = stream_reader_partitions(reader, from_string(env, start).c_str(),
                                          from_string(env, end).c_str(), &count);
  if (!or_throw(env, planned, options_of(reader))) return nullptr;
  return to_partitions(env, stream_reader_state(reader), count);
}

BRIDGE(jbyteArray, serializeStreamReader)(JNIEnv* env, jclass, jlong handle) {
  StreamReader* reader = pointer<StreamReader>(handle);
  if (!or_throw(env, stream_reader_serialize(reader), options_of(reader))) return nullptr;
  return to_state(env, stream_reader_state(reader));
}

BRIDGE(void, commitOffset)(JNIEnv* env, jclass, jlong handle, jstring end) {
  StreamReader* reader = pointer<StreamReader>(handle);
  or_throw(env, stream_reader_commit(reader, from_string(env, end).c_str()), options_of(reader));
}

BRIDGE(void, closeStreamReader)(JNIEnv* env, jclass, jlong handle) {
  StreamReader* reader = pointer<StreamReader>(handle);
  or_throw(env, stream_reader_close(reader), options_of(reader));
}

BRIDGE(void, read)
(JNIEnv* env, jclass, jbyteArray state_bytes, jbyteArray partition_bytes, jlong out) {
  Options state = from_state(env, state_bytes);
  std::string partition = from_bytes(env, partition_bytes);
  bool opened = stream_open(state, partition.data(), partition.size(), ATTACHED_TASK,
                            pointer<ArrowArrayStream>(out));
  or_throw(env, opened, state);
}
