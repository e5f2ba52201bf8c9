// Launches from several host threads at once, each on its own buffer.

#include "one.h"
#include <pthread.h>
#include <stdio.h>

enum { NumThreads = 4 };

static void *work(void *counter) {
  OffloadMemRef1D_i32 memref = {counter, counter, 0, {1}, {1}};
  for (int i = 0; i < 200; ++i)
    add1(&memref);
  return NULL;
}

int main(void) {
  int32_t counters[NumThreads] = {0, 1000, 2000, 3000};
  pthread_t threads[NumThreads];
  for (int i = 0; i < NumThreads; ++i)
    pthread_create(&threads[i], NULL, work, &counters[i]);
  for (int i = 0; i < NumThreads; ++i)
    pthread_join(threads[i], NULL);
  for (int i = 0; i < NumThreads; ++i)
    printf("%d\n", counters[i]);
}
