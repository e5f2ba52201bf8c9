// Makes a million launches, on ever new addresses and with ever new scalars,
// and compares the memory in use before and after. With an argument, it leaks.

#include "work.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { WarmUp = 2000, Rounds = 20000, Loop = 48, MaxSize = 64 };

static int32_t ones[MaxSize], sums[WarmUp + Rounds + MaxSize];
static void *volatile leaked;

static long getHeapBytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return (long)(heap.uordblks + heap.hblkhd);
}

static long getResidentBytes(void) {
  char line[128], *rest = NULL;
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file))
    abort();
  fclose(file);
  strtol(line, &rest, 10);
  return strtol(rest, NULL, 10) * sysconf(_SC_PAGESIZE);
}

int main(int argc, char **argv) {
  (void)argv;
  for (int i = 0; i < MaxSize; ++i)
    ones[i] = 1;
  long heap = 0, resident = 0, expected = 0, total = 0;
  for (int round = 0; round < WarmUp + Rounds; ++round) {
    if (round == WarmUp) {
      heap = getHeapBytes();
      resident = getResidentBytes();
    }
    int size = 1 + round % MaxSize;
    OffloadMemRef1D_i32 x = {ones, ones, 0, {size}, {1}};
    OffloadMemRef1D_i32 y = {sums, sums + round, 0, {size}, {1}};
    addOnce(&x, &y, 0);
    addInPhases(&x, &y, 0);
    addInLoop(&x, &y, round, round + Loop, 0);
    expected += size * (2 + (long)Loop * round + Loop * (Loop - 1) / 2);
    if (argc > 1)
      leaked = malloc(1);
  }
  heap = getHeapBytes() - heap;
  resident = getResidentBytes() - resident;
  for (int i = 0; i < WarmUp + Rounds + MaxSize; ++i)
    total += sums[i];
  printf("the sum is %s\n", total == expected ? "right" : "wrong");
  // The smallest allocation, made once a round, would add 640 kB.
  if (heap < 64 << 10 && resident < 1 << 20)
    printf("memory is steady\n");
  else
    printf("memory is growing: heap %+ld, resident %+ld\n", heap, resident);
}
