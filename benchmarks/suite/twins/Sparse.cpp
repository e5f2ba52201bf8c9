//===- Sparse.cpp - The twin of the CSR product ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Loops.h"

using namespace twin;

ELEMENTWISE(CSR, Out y, const int *starts, const int *columns, In values,
            In x) {
  double total = 0;
  for (int k = starts[i]; k < starts[i + 1]; ++k)
    total += values[k] * x[columns[k]];
  y[i] = total;
}
