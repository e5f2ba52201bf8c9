//===- Template.h - MLIR text with blanks to fill in ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The files in Kernels/ are MLIR, with these additions:
//
//   $name            The text of a variable. An empty one takes a comma along.
//   %{a * 4 + b}     Arithmetic on the indices %a and %b, which is emitted
//                    before the statement. `%i32{...}` is the same on i32.
//   $let name = ...  Sets a variable to the value of such an expression.
//   $if ..., $else   Keeps one of two runs of lines, up to `$end`.
//   $for ...         Repeats the lines up to `$end`, counting in `$j`.
//   $include Name    Inserts the file Name.mlir.
//
// Expressions have C's operators. Comparisons are signed, and `/`, `%` and `>>`
// are unsigned. The functions are `min`, `max`, `ceil` (a quotient rounded up),
// `popcount`, `width` (the bits up to the highest one that is set), and the
// conversions `index` and `i32`. A line that is indented by four more than a
// statement continues it.

#ifndef OFFLOAD_LIB_ARRAYS_TEMPLATE_H
#define OFFLOAD_LIB_ARRAYS_TEMPLATE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::offload {

using Variables = llvm::StringMap<std::string>;

/// The text of Kernels/`name`.mlir.
StringRef getTemplate(StringRef name);

/// Plain MLIR. The templates are ours, so a mistake in one is a fatal error.
std::string expandTemplate(StringRef name, Variables variables);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ARRAYS_TEMPLATE_H
