//===- Dialect.h - The language's own strategy ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ARRAYLANG_DIALECT_H
#define ARRAYLANG_DIALECT_H

#include "offload/Dialect/Offload.h"

#include "Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Attributes.h.inc"

#endif // ARRAYLANG_DIALECT_H
