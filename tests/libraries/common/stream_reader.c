// Plans the micro-batches of a streaming read.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "handle.h"
#include "inputs.h"
#include "journal.h"
#include "script.h"
#include "source.h"

#define KIND "stream_reader"

struct StreamReader {
  Handle handle;
  Options state;
  bool gave_default_limit;
  int64_t growth;
  // How many the process had made before.
  int64_t number;
  bool has_committed;
};

enum { INITIAL_OFFSET = 1 };

// Puts the position in place of the `#` of a template.
static const char* offset_at(Options options, const char* function, int64_t position) {
  if (option_is(options, "no_result", function)) return NULL;
  const char* template = option(options, function);
  if (template == NULL) template = option(options, "offset");
  if (template == NULL) template = "#";
  const char* mark = strchr(template, '#');
  if (mark == NULL) return template;
  char* offset = malloc(strlen(template) + sizeof(Digits));
  sprintf(offset, "%.*s%s%s", (int)(mark - template), template, DIGITS(position), mark + 1);
  return offset;
}

static int64_t position_of(const char* offset) {
  return strtoll(offset + strcspn(offset, "0123456789"), NULL, 10);
}

bool stream_reader_create(Source* source, ArrowSchema* schema, const char* checkpoint_location,
                          StreamReader** out) {
  Options options = options_of(source);
  record_call(options, "create_stream_reader", &checkpoint_location, checkpoint_location != NULL);
  if (!call((Handle*)source, "source", "create_stream_reader", ANY_STEP)) return false;
  *out = handle_create(sizeof **out, KIND, "create_stream_reader", options);
  static _Atomic int64_t readers_made;
  if (*out != NULL) (*out)->number = readers_made++;
  accept_schema(options, "stream_reader_schema", schema);
  return true;
}

bool stream_reader_default_limit(StreamReader* reader) {
  record_call(reader->handle.options, "default_read_limit", NULL, 0);
  EXPECT(reader->handle.options, !reader->gave_default_limit);
  reader->gave_default_limit = true;
  return call(&reader->handle, KIND, "default_read_limit", ANY_STEP);
}

bool stream_reader_initial_offset(StreamReader* reader, const char** out) {
  Options options = reader->handle.options;
  record_call(options, "initial_offset", NULL, 0);
  *out = offset_at(options, "initial_offset", 0);
  return call(&reader->handle, KIND, "initial_offset", INITIAL_OFFSET);
}

bool stream_reader_latest_offset(StreamReader* reader, const OffsetRequest* request,
                                 const char** out) {
  Options options = reader->handle.options;
  if (request == NULL) {
    record_call(options, "latest_offset", NULL, 0);
  } else {
    RECORD(options, "latest_offset", request->start, DIGITS(request->max_rows), request->run_end);
  }
  if (!call_begin(&reader->handle, KIND, "latest_offset", ANY_STEP)) return false;
  int64_t end;
  if (!script_count_partitions(options, &end)) return call_end(&reader->handle, false);
  end += reader->growth;
  reader->growth += option_number(options, "growth", 0);

  if (request != NULL && request->run_end != NULL) end = position_of(request->run_end);
  if (request != NULL && request->max_rows > 0 &&
      end - position_of(request->start) > request->max_rows) {
    end = position_of(request->start) + request->max_rows;
  }
  *out = offset_at(options, "latest_offset", end);
  return call_end(&reader->handle, true);
}

bool stream_reader_partitions(StreamReader* reader, const char* start, const char* end,
                              int64_t* count) {
  Options options = reader->handle.options;
  RECORD(options, "stream_partitions", start, end);
  int64_t first = position_of(start);
  if (has_flaw(options, "inclusive_start") && first > 0) first--;
  *count = position_of(end) - first;
  if (has_flaw(options, "shifting_offsets")) first += reader->number;
  if (has_flaw(options, "commit_drops_all") && reader->has_committed) *count = 0;
  reader->state = options_with(options, FIRST_PARTITION, DIGITS(first));
  EXPECT(options, *count >= 0);
  return call(&reader->handle, KIND, "stream_partitions", ANY_STEP);
}

Options stream_reader_state(const StreamReader* reader) { return reader->state; }

bool stream_reader_serialize(StreamReader* reader) {
  EXPECT(reader->handle.options, reader->state.packed != NULL);
  return call(&reader->handle, KIND, "serialize_stream_reader", ANY_STEP);
}

bool stream_reader_commit(StreamReader* reader, const char* end) {
  RECORD(reader->handle.options, "commit_offset", end);
  reader->has_committed = true;
  return call(&reader->handle, KIND, "commit_offset", ANY_STEP);
}

bool stream_reader_close(StreamReader* reader) {
  handle_close(&reader->handle, KIND);
  return !asked_to_fail(reader->handle.options, "close_stream_reader");
}
