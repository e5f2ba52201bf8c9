// Launches from a small stack and from destructors, and then crashes.
#include "deep.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int32_t values[3];
static pthread_key_t key;

static void launch(const char *from) {
  OffloadMemRef1D_i32 all = {values, values, 0, {3}, {1}};
  increment(&all);
  printf("%s: %d\n", from, values[2]);
  fflush(stdout);
}

static void atThreadExit(void *unused) { launch("destructor"); }
static void atExit(void) { launch("exit handler"); }

static void *work(void *argument) {
  pthread_setspecific(key, argument);
  launch("small stack");
  return NULL;
}

#ifdef __aarch64__
#define TRAP_SIGNAL SIGTRAP
#else
#define TRAP_SIGNAL SIGILL
#endif

static void logCrash(int signal) { write(1, "logged\n", 7); }

int main(int argc, char **argv) {
  struct sigaction once = {.sa_handler = logCrash, .sa_flags = SA_RESETHAND};
  if (argc > 1)
    sigaction(TRAP_SIGNAL, &once, NULL);
  pthread_key_create(&key, atThreadExit);
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, (size_t)128 * 1024);
  pthread_t thread;
  pthread_create(&thread, &small, work, values);
  pthread_join(thread, NULL);
  launch("main");
  atexit(atExit);
  alarm(60);
  if (argc > 1)
    __builtin_trap();
}
