// The second table's slots for planning a scan.

#include <string.h>

#include "../common/handle.h"
#include "../common/inputs.h"
#include "../common/journal.h"
#include "../common/script.h"
#include "adapters.h"

void switch_script_if_asked(void* reader, const char* key) {
  Handle* handle = reader;
  const char* script = option(handle->options, key);
  if (script != NULL) handle->options = options_with(handle->options, OTHER_SCRIPT, script);
}

// Pours each word of the text. NULL has none.
static void pour_words(Sink sink, void* context, const char* text) {
  while (text != NULL && *text != '\0') {
    size_t length = strcspn(text, " ");
    pour(sink, context, text, length);
    text += length + (text[length] == ' ');
  }
}

static int scan_features(const char* name, uint64_t* out) {
  if (strstr(name, "advising") != NULL) *out |= SCAN_ADVISES;
  if (strstr(name, "pruning") != NULL) *out |= SCAN_PRUNES_FIELDS;
  return 0;
}

static int prune_fields(void* reader, ArrowSchema* schema) {
  accept_schema(options_of(reader), "prune_fields", schema);
  switch_script_if_asked(reader, "pruned_script");
  return status(call(reader, "reader", "prune_fields", ANY_STEP));
}

static int advise(void* reader, Estimate* estimate, Sink add_filter_column, void* context) {
  Options options = options_of(reader);
  record_call(options, "advise", NULL, 0);
  EXPECT(options, estimate->size >= (int64_t)sizeof *estimate && !estimate->rows_are_upper_bound);
  EXPECT(options, (estimate->rows & estimate->bytes & estimate->bytes_of_all_columns) == -1);
  estimate->rows = option_number(options, "max_count", option_number(options, "rows", -1));
  estimate->rows_are_upper_bound = option(options, "max_count") != NULL;
  estimate->bytes = option_number(options, "bytes", -1);
  estimate->bytes_of_all_columns = option_number(options, "all_bytes", -1);
  pour_words(add_filter_column, context, option(options, "filter_columns"));
  return status(call(reader, "reader", "advise", ANY_STEP));
}

static int pour_hosts(void* reader, const char* kind, int64_t index, Sink add_host, void* context) {
  char key[32] = "hosts";
  pour_words(add_host, context, option(options_of(reader), strcat(key, DIGITS(index))));
  return status(call(reader, kind, "partition_hosts", ANY_STEP));
}

static int partition_hosts(void* reader, int64_t index, Sink add_host, void* context) {
  return pour_hosts(reader, "reader", index, add_host, context);
}

static int stream_partition_hosts(void* reader, int64_t index, Sink add_host, void* context) {
  return pour_hosts(reader, "stream_reader", index, add_host, context);
}

void fill_planning_slots(Extension* extension) {
  extension->scan_features = scan_features;
  extension->prune_fields = prune_fields;
  extension->advise = advise;
  extension->partition_hosts = partition_hosts;
  extension->stream_partition_hosts = stream_partition_hosts;
}
