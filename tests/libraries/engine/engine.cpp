// A native engine's side of the hand-off. It works on threads that the JVM does not know.

#include <jni.h>

#include <cstring>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "../common/arrow.h"

namespace {

struct Engine {
  // First, so that the engine's address is that of the struct for the host to fill.
  ArrowArrayStream filled;
  std::thread reader;
  ArrowSchema schema{};
  std::vector<ArrowArray> batches;
  std::string error;
};

// Moves a struct, and spoils what is left of it.
template <typename T>
T take(T* source) {
  T moved = *source;
  std::memset(source, 0xAB, sizeof *source);
  source->release = nullptr;
  return moved;
}

// Keeps every batch, and releases the stream.
void read(Engine* engine) {
  ArrowArrayStream stream = take(&engine->filled);
  int status = stream.get_schema(&stream, &engine->schema);
  while (status == 0) {
    ArrowArray batch{};
    status = stream.get_next(&stream, &batch);
    if (status != 0 || batch.release == nullptr) break;
    engine->batches.push_back(batch);
  }
  if (status != 0) engine->error = stream.get_last_error(&stream);
  stream.release(&stream);
}

// A line for each bigint column of each batch. The columns outlive their batch.
void consume(Engine* engine, std::string* text) {
  for (ArrowArray& batch : engine->batches) {
    std::vector<ArrowArray> columns;
    for (int64_t i = 0; i < batch.n_children; i++) columns.push_back(take(batch.children[i]));
    int64_t rows = batch.length;
    batch.release(&batch);
    for (size_t i = 0; i < columns.size(); i++) {
      *text += engine->schema.children[i]->name;
      auto values = static_cast<const int64_t*>(columns[i].buffers[1]) + columns[i].offset;
      for (int64_t row = 0; row < rows; row++) *text += " " + std::to_string(values[row]);
      *text += "\n";
      columns[i].release(&columns[i]);
    }
  }
  if (engine->schema.release != nullptr) engine->schema.release(&engine->schema);
}

Engine* at(jlong address) { return reinterpret_cast<Engine*>(address); }

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_Engine_create(JNIEnv*, jclass) {
  auto engine = new Engine;
  std::memset(&engine->filled, 0xAB, sizeof engine->filled);
  return reinterpret_cast<jlong>(engine);
}

JNIEXPORT jboolean JNICALL Java_Engine_isReleased(JNIEnv*, jclass, jlong engine) {
  return at(engine)->filled.release == nullptr;
}

JNIEXPORT void JNICALL Java_Engine_startReading(JNIEnv*, jclass, jlong engine) {
  at(engine)->reader = std::thread(read, at(engine));
}

JNIEXPORT jstring JNICALL Java_Engine_awaitError(JNIEnv* env, jclass, jlong engine) {
  at(engine)->reader.join();
  return env->NewStringUTF(at(engine)->error.c_str());
}

JNIEXPORT jstring JNICALL Java_Engine_consume(JNIEnv* env, jclass, jlong engine) {
  std::string text;
  std::thread(consume, at(engine), &text).join();
  delete at(engine);
  return env->NewStringUTF(text.c_str());
}
}
