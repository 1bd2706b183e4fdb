#include "journal.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void journal_append(const char* path, const char* const* fields, size_t count) {
  if (path == NULL) return;
  char* line;
  size_t length;
  FILE* text = open_memstream(&line, &length);
  for (size_t i = 0; i < count; i++) {
    if (fields[i] == NULL) fputs("%00", text);
    for (const unsigned char* c = (const unsigned char*)fields[i]; c != NULL && *c != 0; c++) {
      fprintf(text, *c < ' ' || *c > '~' || *c == '%' ? "%%%02X" : "%c", *c);
    }
    fputc(i + 1 < count ? '\t' : '\n', text);
  }
  fclose(text);

  // A single appending write keeps the lines of concurrent tasks whole.
  int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || write(file, line, length) != (ssize_t)length) perror(path);
  if (file >= 0) close(file);
  free(line);
}

void record_call(Options options, const char* function, const char* const* arguments,
                 size_t count) {
  const char** fields = calloc(count + 2, sizeof *fields);
  fields[0] = "call";
  fields[1] = function;
  for (size_t i = 0; i < count; i++) fields[i + 2] = arguments[i];
  journal_append(option(options, "journal"), fields, count + 2);
  free(fields);
}

void violation(Options options, const char* function, const char* rule) {
  journal_append(option(options, "journal"), (const char*[]){"violation", function, rule}, 3);
}

void beside_journal(Options options, const char* suffix, char* path) {
  const char* journal = option(options, "journal");
  snprintf(path, PATH_MAX, "%s.%s", journal != NULL ? journal : "/dev/null/", suffix);
}
