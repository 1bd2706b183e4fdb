// The test library for the JNI interface. tests/README.md lists the macros that make it misbehave.

#include "adapters.h"

extern "C" {
#include "../common/build.h"
}

#ifndef ABI_VERSION
#define ABI_VERSION 1
#endif
#ifndef ON_LOAD_RESULT
#define ON_LOAD_RESULT JNI_VERSION_1_8
#endif

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void*) {
  record_load_event("initialize");
  java_vm = vm;
  return ON_LOAD_RESULT;
}

BRIDGE(jint, abiVersion)(JNIEnv*, jclass) { return ABI_VERSION; }

BRIDGE(jlong, createDataSource)
(JNIEnv* env, jclass, jstring name, jobjectArray option_keys, jobjectArray option_values) {
  Texts keys(env, option_keys, from_string), values(env, option_values, from_string);
  Options options{};
  for (size_t i = 0; i < keys.size(); i++) {
    options = options_with(options, keys.data()[i], values.data()[i]);
  }
  Source* source = nullptr;
  bool created = source_create(from_string(env, name).c_str(), options, &source);
  return handle_or_throw(env, created, source, options);
}

BRIDGE(void, schema)(JNIEnv* env, jclass, jlong handle, jlong out) {
  Source* source = pointer<Source>(handle);
  or_throw(env, source_schema(source, pointer<ArrowSchema>(out)), options_of(source));
}

BRIDGE(void, closeDataSource)(JNIEnv*, jclass, jlong handle) {
  source_close(pointer<Source>(handle));
}
