#include "source.h"

#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "handle.h"
#include "journal.h"
#include "script.h"

struct Source {
  Handle handle;
};

bool source_create(const char* name, Options options, Source** out) {
  const char** arguments = calloc(options.length + 1, sizeof *arguments);
  size_t count = 0;
  arguments[count++] = name;
  for (size_t at = 0; at < options.length; at += strlen(options.packed + at) + 1) {
    arguments[count++] = options.packed + at;
  }
  record_call(options, "create", arguments, count);
  free(arguments);

  if (asked_to_fail(options, "create")) return false;
  *out = handle_create(sizeof **out, "source", "create", options);
  return true;
}

bool source_schema(Source* source, ArrowSchema* out) {
  record_call(source->handle.options, "schema", NULL, 0);
  if (!call_begin(&source->handle, "source", "schema", ANY_STEP)) return false;
  Script script;
  if (!script_load(source->handle.options, &script)) return call_end(&source->handle, false);
  if (!option_is(script.options, "no_result", "schema")) {
    static atomic_int calls;
    bool changes = has_flaw(script.options, "changing_schema") && calls++ % 2 == 1;
    script_export_schema(&script, changes ? script.stream_schema : script.inferred_schema, out);
  }
  script_free(&script);
  return call_end(&source->handle, true);
}

void source_close(Source* source) {
  derail_if_asked(source->handle.options, "close");
  handle_close(&source->handle, "source");
}
