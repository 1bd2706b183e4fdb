// What the methods of NativeBridge share.
#pragma once

#include <jni.h>

#include <optional>
#include <string>
#include <vector>

extern "C" {
#include "../common/journal.h"
#include "../common/source.h"
}

#define BRIDGE(Result, method) \
  extern "C" JNIEXPORT Result JNICALL Java_org_apache_spark_sql_datasource_NativeBridge_##method

// Null in a build that does not export JNI_OnLoad.
extern JavaVM* java_vm;

// Checks that each call comes on a thread that can use JNI.
extern const Task ATTACHED_TASK;

// Frees the local references made in its scope, of which a native method may hold only a few.
class LocalFrame {
 public:
  explicit LocalFrame(JNIEnv* env) : env_(env) { env_->PushLocalFrame(8); }
  ~LocalFrame() { env_->PopLocalFrame(nullptr); }

 private:
  JNIEnv* env_;
};

std::string from_bytes(JNIEnv* env, jobject array);
jbyteArray to_bytes(JNIEnv* env, const std::string& bytes);

// Standard UTF-8, which GetStringUTFChars and NewStringUTF do not speak.
std::string from_string(JNIEnv* env, jobject string);
jstring to_string(JNIEnv* env, const char* text);

Options from_state(JNIEnv* env, jbyteArray state);
jbyteArray to_state(JNIEnv* env, Options state);

// The elements of a Java array as C strings, NULL where it has null.
class Texts {
 public:
  Texts(JNIEnv* env, jobjectArray array, std::string (*convert)(JNIEnv*, jobject));
  Texts(const Texts&) = delete;

  const char* const* data() const { return pointers_.data(); }
  size_t size() const { return pointers_.size(); }

 private:
  std::vector<std::optional<std::string>> texts_;
  std::vector<const char*> pointers_;
};

// Returns `succeeded`, having thrown the last error if it is false.
bool or_throw(JNIEnv* env, bool succeeded, Options options);

// With an exception pending the host must ignore the result, so it gets one that is no handle.
inline jlong handle_or_throw(JNIEnv* env, bool created, const void* handle, Options options) {
  return or_throw(env, created, options) ? reinterpret_cast<jlong>(handle) : -1;
}

template <typename T>
T* pointer(jlong address) {
  return reinterpret_cast<T*>(address);
}
