// The methods of batch and streaming writes.

#include "adapters.h"

static jlong create_writer(JNIEnv* env, jlong handle, jlong schema, bool overwrite,
                           const char* query_id) {
  Source* source = pointer<Source>(handle);
  Writer* writer = nullptr;
  bool created = writer_create(source, pointer<ArrowSchema>(schema), overwrite, query_id, &writer);
  return handle_or_throw(env, created, writer, options_of(source));
}

BRIDGE(jlong, createWriter)(JNIEnv* env, jclass, jlong handle, jlong schema, jboolean overwrite) {
  return create_writer(env, handle, schema, overwrite, nullptr);
}

BRIDGE(jlong, createStreamWriter)
(JNIEnv* env, jclass, jlong handle, jlong schema, jboolean overwrite, jstring query_id) {
  return create_writer(env, handle, schema, overwrite, from_string(env, query_id).c_str());
}

BRIDGE(jbyteArray, serializeWriter)(JNIEnv* env, jclass, jlong handle) {
  Writer* writer = pointer<Writer>(handle);
  Options state = options_of(writer);
  return or_throw(env, writer_serialize(writer), state) ? to_state(env, state) : nullptr;
}

static void finish(decltype(writer_commit) function, JNIEnv* env, jlong handle, jlong epoch,
                   jobjectArray array) {
  Writer* writer = pointer<Writer>(handle);
  Texts messages(env, array, from_bytes);
  or_throw(env, function(writer, epoch, messages.data(), messages.size()), options_of(writer));
}

BRIDGE(void, commit)(JNIEnv* env, jclass, jlong handle, jlong epoch, jobjectArray messages) {
  finish(writer_commit, env, handle, epoch, messages);
}

BRIDGE(void, abort)(JNIEnv* env, jclass, jlong handle, jlong epoch, jobjectArray messages) {
  finish(writer_abort, env, handle, epoch, messages);
}

BRIDGE(void, closeWriter)(JNIEnv* env, jclass, jlong handle) {
  Writer* writer = pointer<Writer>(handle);
  or_throw(env, writer_close(writer), options_of(writer));
}

BRIDGE(jlong, createDataWriter)
(JNIEnv* env, jclass, jbyteArray state_bytes, jint partition, jlong attempt, jlong epoch) {
  Options state = from_state(env, state_bytes);
  DataWriter* writer = nullptr;
  bool created = data_writer_create(state, partition, attempt, epoch, ATTACHED_TASK, &writer);
  return handle_or_throw(env, created, writer, state);
}

BRIDGE(void, write)(JNIEnv* env, jclass, jlong handle, jlong batch, jlong schema) {
  DataWriter* writer = pointer<DataWriter>(handle);
  data_writer_set_schema(writer, pointer<ArrowSchema>(schema));
  or_throw(env, data_writer_write(writer, pointer<ArrowArray>(batch)), options_of(writer));
}

BRIDGE(jbyteArray, commitDataWriter)(JNIEnv* env, jclass, jlong handle) {
  DataWriter* writer = pointer<DataWriter>(handle);
  const char* message = nullptr;
  if (!or_throw(env, data_writer_commit(writer, &message), options_of(writer))) return nullptr;
  data_writer_close(writer);
  return message != nullptr ? to_bytes(env, message) : nullptr;
}

BRIDGE(void, abortDataWriter)(JNIEnv* env, jclass, jlong handle) {
  DataWriter* writer = pointer<DataWriter>(handle);
  bool aborted = data_writer_abort(writer);
  data_writer_close(writer);
  or_throw(env, aborted, options_of(writer));
}
