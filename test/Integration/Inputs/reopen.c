// Opens two libraries made from add-number.mlir, closes them and reopens them.

#include "one.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *load(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
  }
  return library;
}

static void call(void *library, const char *name) {
  static int32_t y;
  OffloadMemRef1D_i32 memref = {&y, &y, 0, {1}, {1}};
  ((__typeof__(&add1))dlsym(library, name))(&memref);
  printf("%d\n", y);
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  void *one = load(argv[1]), *twenty = load(argv[2]);
  call(one, "_mlir_ciface_add1");
  call(twenty, "_mlir_ciface_add20");
  dlclose(one);
  call(twenty, "_mlir_ciface_add20");
  dlclose(twenty);
  // In the other order, each is likely to land where the other was.
  twenty = load(argv[2]);
  one = load(argv[1]);
  call(one, "_mlir_ciface_add1");
  call(twenty, "_mlir_ciface_add20");
  dlclose(one);
  dlclose(twenty);
}
