// Counters and reservations, through a second table that has nothing else.

#include <stdlib.h>

#include "../common/faults.h"
#include "../common/journal.h"
#include "adapters.h"

enum { UNIT_COUNT, UNIT_BYTES, UNIT_NANOSECONDS };

typedef struct {
  int64_t size;
  void (*count)(const TaskContext* task, const char* name, int64_t amount);
  bool (*reserve)(const TaskContext* task, int64_t bytes, bool optional);
  void (*release)(const TaskContext* task, int64_t bytes);
} Accountant;

typedef void (*Declare)(void* context, const char* name, int32_t unit, bool of_writes);

static const Accountant* accountant;

static int counters(const char* name, Declare declare, void* context) {
  (void)name;
  declare(context, "plans", UNIT_COUNT, false);
  declare(context, "openings", UNIT_COUNT, false);
  declare(context, "fetched", UNIT_BYTES, false);
  declare(context, "waited", UNIT_NANOSECONDS, false);
  declare(context, "openings", UNIT_COUNT, true);
  return 0;
}

int accounting_init(const void* given_host, const void** out) {
  static const struct {
    int64_t size;
    AnyFunction others[8];
    int (*counters)(const char* name, Declare declare, void* context);
  } table = {.size = sizeof table, .counters = counters};
  accountant = given_host;
  *out = &table;
  return accountant->size < (int64_t)sizeof *accountant;
}

void count_plan(void) {
  if (accountant != NULL) accountant->count(NULL, "plans", 1);
}

typedef struct {
  Options options;
  const TaskContext* task;
  bool granted;
} Request;

static void* account(void* argument) {
  Request* request = argument;
  const TaskContext* task = request->task;
  accountant->count(task, "openings", 1);
  accountant->count(task, "fetched", 1024);
  accountant->count(task, "waited", 5000000);
  accountant->count(task, "openings", -1);
  accountant->count(task, "undeclared", 1);

  int64_t wanted = option_number(request->options, "try_reserve", 0);
  if (wanted > 0) {
    bool granted = accountant->reserve(task, wanted, true);
    RECORD(request->options, "try_reserve", granted ? "granted" : "refused");
    if (granted) accountant->release(task, wanted);
  }
  // The host must take these back by itself.
  request->granted =
      accountant->reserve(task, option_number(request->options, "reserve", 0), false);
  return NULL;
}

bool account_for(Options options, const TaskContext* task) {
  Request request = {options, task, true};
  if (accountant != NULL) run_where_asked(options, account, &request);
  return request.granted;
}
