#include "script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "build.h"
#include "faults.h"
#include "handle.h"
#include "journal.h"

// In place of a length: a NULL pointer, and eight bytes that hold the number of this build.
enum { NULL_POINTER = -1, THIS_BUILD = -2 };
enum { ALIGNMENT = 64, POISON = 0xDD };

typedef struct Block {
  struct Block* next;
  size_t size;
} Block;

// The private data of one exported struct. Only that of a root has a journal.
typedef struct {
  Handle handle;
  Block* blocks;
} Owner;

static void* allocate(Owner* owner, size_t size) {
  size_t padded = (size / ALIGNMENT + 2) * ALIGNMENT;
  Block* block = memset(aligned_alloc(ALIGNMENT, padded), POISON, padded);
  *block = (Block){owner->blocks, padded};
  owner->blocks = block;
  return (char*)block + ALIGNMENT;
}

static void overwrite_and_free(Owner* owner) {
  // The compiler may drop a plain memset that comes just before a free.
  static void* (*const volatile overwrite)(void*, int, size_t) = memset;
  while (owner->blocks != NULL) {
    Block* block = owner->blocks;
    owner->blocks = block->next;
    free(overwrite(block, POISON, block->size));
  }
}

static int64_t next_number(Cursor* cursor) {
  int64_t number;
  memcpy(&number, cursor->at, sizeof number);
  cursor->at += sizeof number;
  return number;
}

static const void* next_bytes(Cursor* cursor, Owner* owner, size_t misalignment) {
  int64_t length = next_number(cursor);
  if (length == NULL_POINTER) return NULL;
  if (length == THIS_BUILD) {
    int64_t* number = allocate(owner, sizeof *number);
    *number = test_library_build();
    return number;
  }
  char* copy = (char*)allocate(owner, length + misalignment) + misalignment;
  memcpy(copy, cursor->at, length);
  cursor->at += length;
  return copy;
}

// Reads a count and allocates that many pointers, unless the script wants the list to be NULL.
static void* next_list(Cursor* cursor, Owner* owner, int64_t* count) {
  *count = next_number(cursor);
  return next_number(cursor) ? allocate(owner, *count * sizeof(void*)) : NULL;
}

// ArrowSchema and ArrowArray hold their children and their dictionary alike.
#define DEFINE_TREE(Type, kind)                                                                 \
  static void release_##kind(Type* node) {                                                      \
    Owner* owner = node->private_data;                                                          \
    if (!handle_close(&owner->handle, #kind)) return;                                           \
    for (int64_t i = 0; node->children != NULL && i < node->n_children; i++) {                  \
      Type* child = node->children[i];                                                          \
      if (child != NULL && child->release != NULL) child->release(child);                       \
    }                                                                                           \
    if (node->dictionary != NULL) node->dictionary->release(node->dictionary);                  \
    overwrite_and_free(owner);                                                                  \
    node->release = NULL;                                                                       \
  }                                                                                             \
                                                                                                \
  static void read_##kind(const Script* script, Cursor* cursor, bool is_root, Type* node);      \
                                                                                                \
  static Type* read_optional_##kind(const Script* script, Cursor* cursor, Owner* parent) {      \
    if (!next_number(cursor)) return NULL;                                                      \
    Type* node = allocate(parent, sizeof *node);                                                \
    read_##kind(script, cursor, false, node);                                                   \
    return node;                                                                                \
  }                                                                                             \
                                                                                                \
  static void prune_##kind(const char* indices, Type* root) {                                   \
    Type** kept = allocate(root->private_data, root->n_children * sizeof *kept);                \
    int64_t count = 0;                                                                          \
    for (char* end; *indices != 0; indices = end + 1) {                                         \
      Type** child = &root->children[strtol(indices, &end, 10)];                                \
      kept[count++] = *child;                                                                   \
      *child = NULL;                                                                            \
    }                                                                                           \
    for (int64_t i = 0; i < root->n_children; i++) {                                            \
      if (root->children[i] != NULL) release_##kind(root->children[i]);                         \
    }                                                                                           \
    root->children = kept;                                                                      \
    root->n_children = count;                                                                   \
  }                                                                                             \
                                                                                                \
  static void read_##kind(const Script* script, Cursor* cursor, bool is_root, Type* node) {     \
    Owner* owner = handle_open(sizeof *owner, #kind, is_root ? script->options : (Options){0}); \
    read_##kind##_fields(script, cursor, owner, node);                                          \
    node->children = next_list(cursor, owner, &node->n_children);                               \
    for (int64_t i = 0; node->children != NULL && i < node->n_children; i++) {                  \
      node->children[i] = read_optional_##kind(script, cursor, owner);                          \
    }                                                                                           \
    node->dictionary = read_optional_##kind(script, cursor, owner);                             \
    node->release = release_##kind;                                                             \
    node->private_data = owner;                                                                 \
    const char* pruned = option(owner->handle.options, PRUNED_COLUMNS);                         \
    if (pruned != NULL) prune_##kind(pruned, node);                                             \
  }

static void read_schema_fields(const Script* script, Cursor* cursor, Owner* owner,
                               ArrowSchema* schema) {
  (void)script;
  schema->format = next_bytes(cursor, owner, 0);
  schema->name = next_bytes(cursor, owner, 0);
  schema->metadata = next_bytes(cursor, owner, 0);
  schema->flags = next_number(cursor);
}

static void read_batch_fields(const Script* script, Cursor* cursor, Owner* owner,
                              ArrowArray* array) {
  size_t misalignment = option_number(script->options, "misalign", 0);
  array->length = next_number(cursor);
  array->null_count = next_number(cursor);
  array->offset = next_number(cursor);
  array->buffers = next_list(cursor, owner, &array->n_buffers);
  for (int64_t i = 0; array->buffers != NULL && i < array->n_buffers; i++) {
    array->buffers[i] = next_bytes(cursor, owner, misalignment);
  }
}

DEFINE_TREE(ArrowSchema, schema)
DEFINE_TREE(ArrowArray, batch)

void script_export_schema(const Script* script, Cursor schema, ArrowSchema* out) {
  EXPECT(script->options, out->release == NULL);
  read_schema(script, &schema, true, out);
}

void script_export_batch(const Script* script, Cursor* batch, ArrowArray* out) {
  read_batch(script, batch, true, out);
}

// Steps over a section that starts with its length, and returns the start of its content.
static Cursor next_section(Cursor* cursor) {
  int64_t length = next_number(cursor);
  Cursor content = *cursor;
  cursor->at += length;
  return content;
}

bool script_load(Options options, Script* script) {
  const char* path = option(options, OTHER_SCRIPT);
  if (path == NULL) path = option(options, "script");
  FILE* file = path != NULL ? fopen(path, "rbe") : NULL;
  if (file == NULL) return fail_with("the option `script` names no file");
  fseek(file, 0, SEEK_END);
  size_t size = ftell(file);
  rewind(file);
  char* bytes = malloc(size);
  bool complete = fread(bytes, 1, size, file) == size;
  fclose(file);
  if (!complete) {
    free(bytes);
    return fail_with("the script cannot be read");
  }

  Cursor cursor = {bytes};
  script->options = options;
  script->bytes = bytes;
  script->inferred_schema = next_section(&cursor);
  script->stream_schema = next_section(&cursor);
  script->partition_count = next_number(&cursor);
  script->partitions = cursor;
  return true;
}

void script_free(Script* script) { free(script->bytes); }

bool script_count_partitions(Options options, int64_t* count) {
  Script script;
  if (!script_load(options, &script)) return false;
  *count = option_number(options, "partitions", script.partition_count);
  script_free(&script);
  return true;
}

Cursor script_partition(const Script* script, int64_t index, int64_t* batch_count) {
  Cursor cursor = script->partitions;
  for (int64_t i = 0; i < index % script->partition_count; i++) next_section(&cursor);
  Cursor partition = next_section(&cursor);
  *batch_count = next_number(&partition);
  return partition;
}
