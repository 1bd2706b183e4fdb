#include "adapters.h"

JavaVM* java_vm;

static void check_attached(Options options, const void*) {
  if (java_vm == nullptr) return;
  JNIEnv* env;
  if (java_vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK) {
    violation(options, "a task's call", "came on a thread that is not attached");
  } else if (env->ExceptionCheck()) {
    violation(options, "a task's call", "came with an exception pending");
  }
}

const Task ATTACHED_TASK = {check_attached, nullptr, nullptr};

std::string from_bytes(JNIEnv* env, jobject object) {
  jbyteArray array = static_cast<jbyteArray>(object);
  std::string bytes(env->GetArrayLength(array), '\0');
  env->GetByteArrayRegion(array, 0, bytes.size(), reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

jbyteArray to_bytes(JNIEnv* env, const std::string& bytes) {
  jbyteArray array = env->NewByteArray(bytes.size());
  env->SetByteArrayRegion(array, 0, bytes.size(), reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

std::string from_string(JNIEnv* env, jobject string) {
  LocalFrame frame(env);
  jmethodID get_bytes =
      env->GetMethodID(env->GetObjectClass(string), "getBytes", "(Ljava/lang/String;)[B");
  jobject bytes = env->CallObjectMethod(string, get_bytes, env->NewStringUTF("UTF-8"));
  return env->ExceptionCheck() ? "" : from_bytes(env, bytes);
}

jstring to_string(JNIEnv* env, const char* text) {
  if (text == nullptr) return nullptr;
  jclass type = env->FindClass("java/lang/String");
  jmethodID constructor = env->GetMethodID(type, "<init>", "([BLjava/lang/String;)V");
  return static_cast<jstring>(
      env->NewObject(type, constructor, to_bytes(env, text), env->NewStringUTF("UTF-8")));
}

Options from_state(JNIEnv* env, jbyteArray state) {
  std::string packed = from_bytes(env, state);
  return options_copy(packed.data(), packed.size());
}

jbyteArray to_state(JNIEnv* env, Options state) {
  if (option_is(state, "no_result", "state")) return nullptr;
  return to_bytes(env, std::string(state.packed, state.length));
}

Texts::Texts(JNIEnv* env, jobjectArray array, std::string (*convert)(JNIEnv*, jobject))
    : texts_(env->GetArrayLength(array)) {
  for (size_t i = 0; i < texts_.size(); i++) {
    LocalFrame frame(env);
    if (jobject element = env->GetObjectArrayElement(array, i)) texts_[i] = convert(env, element);
    pointers_.push_back(texts_[i] ? texts_[i]->c_str() : nullptr);
  }
}

bool or_throw(JNIEnv* env, bool succeeded, Options options) {
  if (succeeded) return true;
  jobject message = to_string(env, source_last_error());
  const char* requested = option(options, "exception");
  jclass type = env->FindClass(requested ? requested : "java/lang/IllegalStateException");
  jmethodID constructor = env->GetMethodID(type, "<init>", "(Ljava/lang/String;)V");
  env->Throw(static_cast<jthrowable>(env->NewObject(type, constructor, message)));
  return false;
}
