//===- Stream.cpp - Twins of RAJAPerf's Stream group ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reduce.h"

using namespace twin;

ELEMENTWISE(ADD, Out c, In a, In b) { c[i] = a[i] + b[i]; }

ELEMENTWISE(COPY, Out c, In a) { c[i] = a[i]; }

static DEVICE double product(Index i, In a, In b) { return a[i] * b[i]; }

TWIN(DOT, Out total, Array a, Array b) {
  reduce<product>(a.size(), Sum{total}, a, b);
}

ELEMENTWISE(MUL, Out b, In c, double alpha) { b[i] = alpha * c[i]; }

ELEMENTWISE(TRIAD, Out a, In b, In c, double alpha) {
  a[i] = b[i] + alpha * c[i];
}
