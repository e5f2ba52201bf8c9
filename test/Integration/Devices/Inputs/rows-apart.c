// One thread runs a time loop on the top of an array, while another uses the
// rest.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "rows-apart.h"

static int u[28][20], v[28][20], y[8][20];
static atomic_int flag;

static OffloadMemRef2D_i32 rows(void *first, int64_t count) {
  return (OffloadMemRef2D_i32){first, first, 0, {count, 20}, {20, 1}};
}

static void *runTop(void *none) {
  OffloadMemRef2D_i32 first = rows(u, 28), second = rows(v, 28);
  OffloadMemRef1D_i32 signal = {
      (int32_t *)&flag, (int32_t *)&flag, 0, {1}, {1}};
  top(&first, &second, &signal);
  return none;
}

int main(void) {
  for (int j = 0; j < 20; ++j)
    u[0][j] = j;
  pthread_t thread;
  pthread_create(&thread, NULL, runTop, NULL);
  while (flag != 1)
    ;
  u[20][0] = 41;
  OffloadMemRef2D_i32 in = rows(u[20], 8), out = rows(y, 8);
  bottom(&in, &out);
  printf("own rows: %d\n", y[0][0]);
  printf("after the flag: %d\n", u[1][1]);
  flag = 2;
  pthread_join(thread, NULL);
}
