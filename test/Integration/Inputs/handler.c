// Survives errors in the functions of Runtime/error-handler.mlir.

#include "module.h"
#include "offload/Runtime/Runtime.h"
#include <stdio.h>

static void handle(enum OffloadErrorKind kind, const char *location,
                   const char *message, void *name) {
  printf("%s: kind %d at %s: %s\n", (const char *)name, kind, location,
         message);
}

int main(void) {
  int32_t x[2] = {1, 0}, wild[2] = {1, 9}, y[2] = {7, 7};
  OffloadMemRef1D_i32 good = {x, x, 0, {2}, {1}},
                      bad = {wild, wild, 0, {2}, {1}},
                      out = {y, y, 0, {2}, {1}};
  offloadSetErrorHandler(handle, "handler");

  gather(&out, &out);
  gather(&good, &out);
  printf("skipped: %d %d\n", y[0], y[1]);
  printf("cleared %d\n", offloadClearError());
  printf("cleared %d\n", offloadClearError());

  gather(&bad, &out);
  offloadSynchronize();
  printf("cleared %d\n", offloadClearError());

  gather(&good, &out);
  printf("recovered: %d %d\n", y[0], y[1]);

  offloadSetErrorHandler(NULL, NULL);
  gather(&out, &out);
  puts("not reached");
}
