#include "faults.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "journal.h"

enum { POLL_MICROS = 1000, PATIENCE_MICROS = 60 * 1000 * 1000 };

static _Thread_local const char* last_error_text;

const char* source_last_error(void) { return last_error_text; }

bool fail_with(const char* message) {
  last_error_text = message;
  return false;
}

static bool is_selected_partition(Options options) {
  const char* wanted = option(options, "only_partition");
  return wanted == NULL || option_is(options, PARTITION, wanted);
}

// True for one caller, in whichever process it runs.
static bool is_first(Options options, const char* action) {
  char path[PATH_MAX];
  beside_journal(options, action, path);
  int file = open(path, O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return file >= 0 && close(file) == 0;
}

static bool asked_to(const char* action, Options options, const char* function) {
  return option_has(options, action, function) && is_selected_partition(options) &&
         (option(options, "only_once") == NULL || is_first(options, action));
}

void derail_if_asked(Options options, const char* function) {
  if (asked_to("print", options, function)) {
    printf("{\"Failed\":\"%s\"}\nno line end", option(options, "message"));
    fflush(stdout);
  }
  if (asked_to("crash", options, function)) {
    // Rust's runtime has a handler that would return from a raised signal.
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
  }
  if (asked_to("exit", options, function)) exit(0);
  if (asked_to("crash_at_exit", options, function)) atexit(abort);
  if (asked_to("hang", options, function)) {
    RECORD(options, "hanging", DIGITS(getpid()));
    usleep(PATIENCE_MICROS);
  }
}

bool has_flaw(Options options, const char* flaw) { return option_has(options, "flaw", flaw); }

bool asked_to_fail(Options options, const char* function) {
  derail_if_asked(options, function);
  return asked_to("fail", options, function) && !fail_with(option(options, "message"));
}

void run_where_asked(Options options, void* (*work)(void*), void* argument) {
  pthread_t thread;
  if (option(options, "native_thread") == NULL) {
    work(argument);
  } else {
    EXPECT(options,
           pthread_create(&thread, NULL, work, argument) == 0 && pthread_join(thread, NULL) == 0);
  }
}

static int64_t now_micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

typedef struct {
  Options options;
  Task task;
  bool interrupted;
} Wait;

static void* poll_until_over(void* argument) {
  Wait* wait = argument;
  char resume[PATH_MAX];
  beside_journal(wait->options, "resume", resume);
  for (int64_t deadline = now_micros() + PATIENCE_MICROS; now_micros() < deadline;) {
    wait->interrupted = task_is_interrupted(wait->task);
    if (wait->interrupted || access(resume, F_OK) == 0) return NULL;
    usleep(POLL_MICROS);
  }
  violation(wait->options, "is_interrupted", "never became true");
  return NULL;
}

bool block_if_asked(Options options, const char* function, Task task) {
  if (!asked_to("block", options, function)) return true;
  RECORD(options, "blocked", function);
  Wait wait = {options, task, false};
  run_where_asked(options, poll_until_over, &wait);
  if (!wait.interrupted) return true;
  RECORD(options, "interrupted", function, DIGITS(now_micros()));
  return option(options, "ignore_interrupt") != NULL || fail_with("interrupted");
}
