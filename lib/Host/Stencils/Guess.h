//===- Guess.h - What a value is for typical sizes --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_GUESS_H
#define OFFLOAD_HOST_STENCILS_GUESS_H

#include "mlir/IR/Attributes.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"

namespace mlir::offload {

/// Works out an integer on the host as if every unknown were a typical size, or
/// true. That finds offsets and boundary rules however they are spelled. It
/// proves nothing: the host must test each guess that is relied on.
class Guess {
public:
  int64_t of(Value value);
  void assume(Value value, int64_t number) {
    known[value] = IntegerAttr::get(value.getType(), number);
  }

private:
  Attribute evaluate(Value value);
  Attribute fold(OpResult result);
  int64_t findSize(Value memref, int64_t dim);

  DenseMap<Value, Attribute> known;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_GUESS_H
