// Eight threads start at once. They share an input and, in turn, the first
// argv[1] devices. Their outputs lie side by side.

#include "offload/Runtime/Runtime.h"
#include "work.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { NumThreads = 8, Rounds = 100, Size = 16 };

static int32_t input[Size], outputs[NumThreads][Size];
static pthread_barrier_t start;
static long numDevices;

static void *work(void *output) {
  OffloadMemRef1D_i32 x = {input, input, 0, {Size}, {1}};
  OffloadMemRef1D_i32 y = {output, output, 0, {Size}, {1}};
  long self = ((int32_t *)output - outputs[0]) / Size;
  pthread_barrier_wait(&start);
  for (long round = self; round < self + Rounds; ++round) {
    addOnce(&x, &y, round % numDevices);
    addInLoop(&x, &y, 0, 4, round / 2 % numDevices);
    addInPhases(&x, &y, round / 4 % numDevices);
    offloadFreePinned(offloadAllocPinned(Size));
    if (round % 16 == 0)
      offloadSynchronize();
  }
  return NULL;
}

int main(int argc, char **argv) {
  numDevices = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  for (int i = 0; i < Size; ++i)
    input[i] = i;
  pthread_t threads[NumThreads];
  pthread_barrier_init(&start, NULL, NumThreads);
  for (int i = 0; i < NumThreads; ++i)
    pthread_create(&threads[i], NULL, work, outputs[i]);
  int right = 0;
  for (int i = 0; i < NumThreads; ++i) {
    pthread_join(threads[i], NULL);
    for (int j = 0; j < Size; ++j)
      right += outputs[i][j] == Rounds * 8 * j;
  }
  printf("%d of %d are right\n", right, NumThreads * Size);
}
