#include "inputs.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "journal.h"

// Writes `name format`, then `?` if nullable, then any children in angle brackets.
static void describe(FILE* text, const ArrowSchema* field) {
  fprintf(text, "%s %s%s", field->name, field->format,
          field->flags & ARROW_FLAG_NULLABLE ? "?" : "");
  for (int64_t i = 0; i < field->n_children; i++) {
    fputs(i == 0 ? "<" : ", ", text);
    describe(text, field->children[i]);
  }
  if (field->n_children > 0) fputc('>', text);
}

void accept_schema(Options options, const char* function, ArrowSchema* schema) {
  EXPECT(options, schema->release != NULL && strcmp(schema->format, "+s") == 0);
  size_t count = schema->n_children;
  char** columns = calloc(count + 1, sizeof *columns);
  for (size_t i = 0, length; i < count; i++) {
    FILE* text = open_memstream(&columns[i], &length);
    describe(text, schema->children[i]);
    fclose(text);
  }
  record_call(options, function, (const char* const*)columns, count);
  for (size_t i = 0; i < count; i++) free(columns[i]);
  free(columns);
  move_schema_if_asked(options, schema);
}

#define DEFINE_MOVE(Type, kind)                               \
  void move_##kind##_if_asked(Options options, Type* input) { \
    if (option(options, "move_inputs") == NULL) return;       \
    Type moved = *input;                                      \
    input->release = NULL;                                    \
    moved.release(&moved);                                    \
    EXPECT(options, moved.release == NULL);                   \
  }

DEFINE_MOVE(ArrowSchema, schema)
DEFINE_MOVE(ArrowArray, array)

static int32_t int32_at(const void* bytes, size_t offset) {
  int32_t number;
  memcpy(&number, (const char*)bytes + offset, sizeof number);
  return number;
}

static size_t metadata_size(const char* metadata) {
  if (metadata == NULL) return 0;
  size_t size = 4;
  for (int32_t i = 0; i < 2 * int32_at(metadata, 0); i++) size += 4 + int32_at(metadata, size);
  return size;
}

ArrowSchema* schema_copy(const ArrowSchema* schema) {
  ArrowSchema* copy = memcpy(malloc(sizeof *copy), schema, sizeof *copy);
  copy->format = strdup(schema->format);
  copy->name = schema->name != NULL ? strdup(schema->name) : NULL;
  size_t size = metadata_size(schema->metadata);
  copy->metadata = size > 0 ? memcpy(malloc(size), schema->metadata, size) : NULL;
  copy->children = calloc(schema->n_children + 1, sizeof *copy->children);
  for (int64_t i = 0; i < schema->n_children; i++) {
    copy->children[i] = schema_copy(schema->children[i]);
  }
  return copy;
}

// The formats that a host may export, by their start.
typedef struct {
  const char* prefix;
  int64_t buffer_count;
  // Of a value, or of an offset.
  int64_t bits;
  bool has_offsets;
} Layout;

static const Layout LAYOUTS[] = {
    {"n", 0, 0, false},    {"+s", 1, 0, false},   {"b", 2, 1, false},    {"c", 2, 8, false},
    {"s", 2, 16, false},   {"i", 2, 32, false},   {"l", 2, 64, false},   {"f", 2, 32, false},
    {"g", 2, 64, false},   {"d:", 2, 128, false}, {"tdD", 2, 32, false}, {"tsu", 2, 64, false},
    {"ttn", 2, 64, false}, {"tiM", 2, 32, false}, {"tDu", 2, 64, false}, {"tin", 2, 128, false},
    {"+l", 2, 32, true},   {"+m", 2, 32, true},   {"u", 3, 32, true},    {"z", 3, 32, true},
};

static const Layout* layout_of(const char* format) {
  for (size_t i = 0; i < sizeof LAYOUTS / sizeof *LAYOUTS; i++) {
    if (strncmp(format, LAYOUTS[i].prefix, strlen(LAYOUTS[i].prefix)) == 0) return &LAYOUTS[i];
  }
  return NULL;
}

static size_t buffer_size(const Layout* layout, const ArrowArray* array, int64_t index) {
  if (index == 0) return (array->length + 7) / 8;
  if (index == 1) return ((array->length + layout->has_offsets) * layout->bits + 7) / 8;
  return array->buffers[1] != NULL ? int32_at(array->buffers[1], 4 * array->length) : 0;
}

static void write_hex(FILE* json, const char* before, const void* bytes, size_t size) {
  fprintf(json, "%s%s", before, bytes != NULL ? "\"" : "null");
  if (bytes == NULL) return;
  for (size_t i = 0; i < size; i++) fprintf(json, "%02x", ((const uint8_t*)bytes)[i]);
  fputc('"', json);
}

static void write_tree(Options options, FILE* json, const ArrowSchema* field,
                       const ArrowArray* array) {
  const Layout* layout = layout_of(field->format);
  if (layout == NULL || array->n_buffers != layout->buffer_count ||
      array->n_children != field->n_children) {
    violation(options, field->format, "is no format to export, or not that of its array");
    return;
  }
  EXPECT(options, array->release != NULL && array->dictionary == NULL && array->offset == 0);
  write_hex(json, "{\"format\":", field->format, strlen(field->format));
  write_hex(json, ",\"name\":", field->name, field->name != NULL ? strlen(field->name) : 0);
  write_hex(json, ",\"metadata\":", field->metadata, metadata_size(field->metadata));
  fprintf(json, ",\"flags\":%" PRId64 ",\"length\":%" PRId64 ",\"null_count\":%" PRId64,
          field->flags, array->length, array->null_count);
  fputs(",\"buffers\":[", json);
  for (int64_t i = 0; i < array->n_buffers; i++) {
    write_hex(json, i > 0 ? "," : "", array->buffers[i], buffer_size(layout, array, i));
  }
  fputs("],\"children\":[", json);
  for (int64_t i = 0; i < array->n_children; i++) {
    if (i > 0) fputc(',', json);
    write_tree(options, json, field->children[i], array->children[i]);
  }
  fputs("]}", json);
}

char* record_array(Options options, const ArrowSchema* schema, const ArrowArray* array) {
  char path[PATH_MAX];
  beside_journal(options, "array-XXXXXX", path);
  FILE* json = fdopen(mkstemp(path), "w");
  if (json == NULL) return strdup("");
  write_tree(options, json, schema, array);
  fclose(json);
  return strdup(path);
}
