// The test library for the JNI interface. tests/README.md lists the macros that make it misbehave.

#include <jni.h>

#include <string>
#include <vector>

extern "C" {
#include "../common/build.h"
#include "../common/journal.h"
#include "../common/source.h"
}

#ifndef ABI_VERSION
#define ABI_VERSION 1
#endif
#ifndef ON_LOAD_RESULT
#define ON_LOAD_RESULT JNI_VERSION_1_8
#endif

#define BRIDGE(Result, method) \
  extern "C" JNIEXPORT Result JNICALL Java_org_apache_spark_sql_datasource_NativeBridge_##method

namespace {

// Null in a build that does not export JNI_OnLoad.
JavaVM* java_vm;

// Frees the local references made in its scope, of which a native method may hold only a few.
class LocalFrame {
 public:
  explicit LocalFrame(JNIEnv* env) : env_(env) { env_->PushLocalFrame(8); }
  ~LocalFrame() { env_->PopLocalFrame(nullptr); }

 private:
  JNIEnv* env_;
};

std::string from_bytes(JNIEnv* env, jbyteArray array) {
  std::string bytes(env->GetArrayLength(array), '\0');
  env->GetByteArrayRegion(array, 0, bytes.size(), reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

jbyteArray to_bytes(JNIEnv* env, const std::string& bytes) {
  jbyteArray array = env->NewByteArray(bytes.size());
  env->SetByteArrayRegion(array, 0, bytes.size(), reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

// Standard UTF-8, which GetStringUTFChars does not give.
std::string from_string(JNIEnv* env, jobject string) {
  jmethodID get_bytes =
      env->GetMethodID(env->GetObjectClass(string), "getBytes", "(Ljava/lang/String;)[B");
  jobject bytes = env->CallObjectMethod(string, get_bytes, env->NewStringUTF("UTF-8"));
  return env->ExceptionCheck() ? "" : from_bytes(env, static_cast<jbyteArray>(bytes));
}

std::vector<std::string> from_strings(JNIEnv* env, jobjectArray array) {
  std::vector<std::string> strings;
  for (jsize i = 0; i < env->GetArrayLength(array); i++) {
    LocalFrame frame(env);
    strings.push_back(from_string(env, env->GetObjectArrayElement(array, i)));
  }
  return strings;
}

// Returns `succeeded`, having thrown the last error if it is false.
bool or_throw(JNIEnv* env, bool succeeded, Options options) {
  if (succeeded) return true;
  jobject message = nullptr;
  if (const char* error = source_last_error()) {
    jclass string = env->FindClass("java/lang/String");
    message = env->NewObject(string, env->GetMethodID(string, "<init>", "([BLjava/lang/String;)V"),
                             to_bytes(env, error), env->NewStringUTF("UTF-8"));
  }
  const char* requested = option(options, "exception");
  jclass type = env->FindClass(requested ? requested : "java/lang/IllegalStateException");
  jmethodID constructor = env->GetMethodID(type, "<init>", "(Ljava/lang/String;)V");
  env->Throw(static_cast<jthrowable>(env->NewObject(type, constructor, message)));
  return false;
}

void check_attached(Options options, const void*) {
  if (java_vm == nullptr) return;
  JNIEnv* env;
  if (java_vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK) {
    violation(options, "stream callback", "called on a thread that is not attached");
  } else if (env->ExceptionCheck()) {
    violation(options, "stream callback", "called with an exception pending");
  }
}

template <typename T>
T* pointer(jlong address) {
  return reinterpret_cast<T*>(address);
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void*) {
  record_load_event("initialize");
  java_vm = vm;
  return ON_LOAD_RESULT;
}

BRIDGE(jint, abiVersion)(JNIEnv*, jclass) { return ABI_VERSION; }

BRIDGE(jlong, createDataSource)
(JNIEnv* env, jclass, jstring name, jobjectArray option_keys, jobjectArray option_values) {
  std::vector<std::string> keys = from_strings(env, option_keys);
  std::vector<std::string> values = from_strings(env, option_values);
  Options options{};
  for (size_t i = 0; i < keys.size(); i++) {
    options = options_with(options, keys[i].c_str(), values.at(i).c_str());
  }
  Source* source = nullptr;
  bool created = source_create(from_string(env, name).c_str(), options, &source);
  // With an exception pending the host must ignore the result, so it gets one that is no handle.
  return or_throw(env, created, options) ? reinterpret_cast<jlong>(source) : -1;
}

BRIDGE(void, schema)(JNIEnv* env, jclass, jlong handle, jlong out) {
  Source* source = pointer<Source>(handle);
  or_throw(env, source_schema(source, pointer<ArrowSchema>(out)), source_options(source));
}

BRIDGE(jlong, createReader)(JNIEnv* env, jclass, jlong handle, jlong schema) {
  Source* source = pointer<Source>(handle);
  Reader* reader = nullptr;
  bool created = source_create_reader(source, pointer<ArrowSchema>(schema), &reader);
  return or_throw(env, created, source_options(source)) ? reinterpret_cast<jlong>(reader) : -1;
}

BRIDGE(void, closeDataSource)(JNIEnv*, jclass, jlong handle) {
  source_close(pointer<Source>(handle));
}

BRIDGE(jboolean, pruneColumns)(JNIEnv* env, jclass, jlong handle, jobjectArray columns) {
  Reader* reader = pointer<Reader>(handle);
  std::vector<std::string> names = from_strings(env, columns);
  std::vector<const char*> pointers;
  for (const std::string& name : names) pointers.push_back(name.c_str());
  Options options = reader_options(reader);
  return or_throw(env, reader_prune_columns(reader, pointers.data(), pointers.size()), options) &&
         !option_is(options, "prune", "no");
}

BRIDGE(jobjectArray, partitions)(JNIEnv* env, jclass, jlong handle) {
  Reader* reader = pointer<Reader>(handle);
  Options options = reader_options(reader);
  int64_t count;
  if (!or_throw(env, reader_partitions(reader, &count), options)) return nullptr;
  if (option_is(options, "null_result", "partitions")) return nullptr;
  jobjectArray partitions = env->NewObjectArray(count, env->FindClass("[B"), nullptr);
  if (option_is(options, "null_result", "partition")) return partitions;
  for (int64_t i = 0; i < count; i++) {
    LocalFrame frame(env);
    env->SetObjectArrayElement(partitions, i, to_bytes(env, std::to_string(i)));
  }
  return partitions;
}

BRIDGE(jbyteArray, serializeReader)(JNIEnv* env, jclass, jlong handle) {
  Reader* reader = pointer<Reader>(handle);
  Options state = reader_options(reader);
  if (!or_throw(env, reader_serialize(reader), state)) return nullptr;
  if (option_is(state, "null_result", "state")) return nullptr;
  return to_bytes(env, std::string(state.packed, state.length));
}

BRIDGE(void, closeReader)(JNIEnv* env, jclass, jlong handle) {
  Reader* reader = pointer<Reader>(handle);
  or_throw(env, reader_close(reader), reader_options(reader));
}

BRIDGE(void, read)
(JNIEnv* env, jclass, jbyteArray state_bytes, jbyteArray partition_bytes, jlong out) {
  std::string packed = from_bytes(env, state_bytes);
  std::string partition = from_bytes(env, partition_bytes);
  Options state = options_copy(packed.data(), packed.size());
  bool opened = stream_open(state, partition.data(), partition.size(), {check_attached, nullptr},
                            pointer<ArrowArrayStream>(out));
  or_throw(env, opened, state);
}
