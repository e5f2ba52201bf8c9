// Uses the OpenMP runtime in argv[1] and our library in argv[2], in the order
// of the letters in argv[3].

#include "twenty.h"
#include <dlfcn.h>
#include <stdio.h>

enum { Size = 1 << 22 };
static int32_t y[Size];
static int members;

static void join(void) { __atomic_add_fetch(&members, 1, __ATOMIC_RELAXED); }

int main(int argc, char **argv) {
  for (const char *step = argv[3]; *step; ++step) {
    void *library = dlopen(argv[*step == 'o' ? 1 : 2], RTLD_NOW);
    if (*step == 'o') {
      void (*parallel)(void (*)(void), void *, unsigned, unsigned) =
          dlsym(library, "GOMP_parallel");
      parallel(join, NULL, 3, 0);
    } else {
      __typeof__(add20) *add = dlsym(library, "_mlir_ciface_add20");
      add(&(OffloadMemRef1D_i32){y, y, 0, {Size}, {1}});
    }
  }
  printf("%d threads, %d and %d\n", members, y[0], y[Size - 1]);
}
