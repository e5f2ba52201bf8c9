// Stops one thread in the middle of a kernel on device 0, and uses other
// devices meanwhile. The kernel prints, and stdout is a stream that blocks.

#define _GNU_SOURCE
#include "work.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static sem_t entered, released;

static ssize_t blockInWrite(void *cookie, const char *text, size_t size) {
  (void)cookie;
  (void)text;
  fprintf(stderr, "device 0 is busy\n");
  sem_post(&entered);
  sem_wait(&released);
  fprintf(stderr, "device 0 goes on\n");
  return (ssize_t)size;
}

static void *occupy(void *unused) {
  speak(0);
  return unused;
}

int main(void) {
  // Only a deadlock lasts this long.
  alarm(60);
  sem_init(&entered, 0, 0);
  sem_init(&released, 0, 0);
  stdout =
      fopencookie(NULL, "w", (cookie_io_functions_t){.write = blockInWrite});
  setvbuf(stdout, NULL, _IOLBF, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, occupy, NULL);
  sem_wait(&entered);

  int32_t one = 1, sum = 0;
  OffloadMemRef1D_i32 x = {&one, &one, 0, {1}, {1}};
  OffloadMemRef1D_i32 y = {&sum, &sum, 0, {1}, {1}};
  for (int device = 1; device <= 2; ++device) {
    addInPhases(&x, &y, device);
    fprintf(stderr, "phases on %d: %d\n", device, sum);
    addOnce(&x, &y, device);
    fprintf(stderr, "once on %d: %d\n", device, sum);
    addInLoop(&x, &y, 0, 5, device);
    fprintf(stderr, "loop on %d: %d\n", device, sum);
  }
  sem_post(&released);
  pthread_join(thread, NULL);
}
