//===- MemrefCopy.c - What a strided `memref.copy` calls ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// As with Print.c, this spares a program MLIR's shared libraries.

#include <stdint.h>
#include <string.h>

typedef struct {
  char *allocated, *aligned;
  int64_t offset;
  int64_t sizesThenStrides[];
} Descriptor;

typedef struct {
  int64_t rank;
  const Descriptor *descriptor;
} Unranked;

static void copyFrom(int64_t dimension, int64_t bytes, const Unranked *source,
                     int64_t from, const Unranked *target, int64_t to) {
  const Descriptor *in = source->descriptor, *out = target->descriptor;
  if (dimension == source->rank) {
    memmove(out->aligned + to * bytes, in->aligned + from * bytes, bytes);
    return;
  }
  int64_t stride = source->rank + dimension;
  for (int64_t i = 0; i < in->sizesThenStrides[dimension]; ++i)
    copyFrom(dimension + 1, bytes, source,
             from + i * in->sizesThenStrides[stride], target,
             to + i * out->sizesThenStrides[stride]);
}

void memrefCopy(int64_t elementBytes, const Unranked *source,
                const Unranked *target) {
  copyFrom(0, elementBytes, source, source->descriptor->offset, target,
           target->descriptor->offset);
}
