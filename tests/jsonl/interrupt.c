// Preloaded, interrupts a process just before one of its changes to a folder.
//
// A step is a call and its path, such as `rename /data/x`. The environment says what happens:
//   INTERRUPT_STEPS  a shell pattern for the steps that count
//   INTERRUPT_AT     the number of the step to interrupt, from 1
//   INTERRUPT_ERROR  if set, that step fails with EIO; otherwise the process gets SIGKILL
//   INTERRUPT_HASTE  if set, sleeps take no time

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

atomic_int interrupt_steps_seen;

// The step is about `name` in the folder `fd`, or about `fd` itself if the name is empty.
static bool fails(const char* call, int fd, const char* name) {
  const char* pattern = getenv("INTERRUPT_STEPS");
  if (!pattern) return false;

  char base[PATH_MAX] = "", step[3 * PATH_MAX];
  if (name[0] != '/') {
    snprintf(step, sizeof step, "/proc/self/fd/%d", fd);
    if (readlink(step, base, sizeof base - 1) < 0) return false;
  }
  snprintf(step, sizeof step, "%s %s%s%s", call, base, *base && *name ? "/" : "", name);
  if (fnmatch(pattern, step, FNM_EXTMATCH) != 0) return false;
  if (++interrupt_steps_seen != atoi(getenv("INTERRUPT_AT"))) return false;

  if (!getenv("INTERRUPT_ERROR")) raise(SIGKILL);
  errno = EIO;
  return true;
}

#define STEP(call, fd, name, ...) return fails(#call, fd, name) ? -1 : REAL(call)(__VA_ARGS__)

int mkdir(const char* path, mode_t mode) { STEP(mkdir, AT_FDCWD, path, path, mode); }
int rename(const char* from, const char* to) { STEP(rename, AT_FDCWD, from, from, to); }
int symlink(const char* target, const char* path) { STEP(symlink, AT_FDCWD, path, target, path); }
int unlink(const char* path) { STEP(unlink, AT_FDCWD, path, path); }
int unlinkat(int fd, const char* name, int flags) { STEP(unlinkat, fd, name, fd, name, flags); }
int fsync(int fd) { STEP(fsync, fd, "", fd); }
int fdatasync(int fd) { STEP(fdatasync, fd, "", fd); }
ssize_t write(int fd, const void* data, size_t size) { STEP(write, fd, "", fd, data, size); }

int linkat(int from_fd, const char* from, int fd, const char* name, int flags) {
  STEP(linkat, fd, name, from_fd, from, fd, name, flags);
}

ssize_t copy_file_range(int from, off64_t* at, int fd, off64_t* to, size_t size, unsigned flags) {
  STEP(copy_file_range, fd, "", from, at, fd, to, size, flags);
}

int open64(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (!(flags & O_CREAT)) return REAL(open64)(path, flags, mode);
  STEP(open64, AT_FDCWD, path, path, flags, mode);
}

int nanosleep(const struct timespec* time, struct timespec* left) {
  return getenv("INTERRUPT_HASTE") ? 0 : REAL(nanosleep)(time, left);
}

int clock_nanosleep(clockid_t id, int flags, const struct timespec* time, struct timespec* left) {
  return getenv("INTERRUPT_HASTE") ? 0 : REAL(clock_nanosleep)(id, flags, time, left);
}
