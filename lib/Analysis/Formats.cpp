//===- Formats.cpp - What the format of a gpu.printf asks for -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Formats.h"

using namespace mlir;
using namespace mlir::offload;

FailureOr<SmallVector<Type>> offload::getFormatTypes(gpu::PrintfOp op) {
  Builder builder(op);
  SmallVector<Type> types;
  StringRef rest = op.getFormat().split('\0').first;
  while (!(rest = rest.substr(rest.find('%'))).empty()) {
    StringRef start = rest;
    rest = rest.drop_front();
    if (rest.consume_front("%"))
      continue;
    auto skipNumber = [&] {
      if (rest.consume_front("*"))
        types.push_back(builder.getI32Type());
      else
        rest = rest.ltrim("0123456789");
    };
    rest = rest.ltrim("-+ #0'");
    skipNumber();
    if (rest.consume_front("."))
      skipNumber();
    StringRef size = rest.take_front(rest.find_first_not_of("hljzt"));
    StringRef letter = rest.substr(size.size(), 1);
    rest = rest.substr(size.size() + 1);
    auto isAny = [&](StringRef letters) {
      return !letter.empty() && letters.contains(letter);
    };
    if (isAny("aAeEfFgG") && (size.empty() || size == "l"))
      types.push_back(builder.getF64Type());
    else if (isAny("diouxXp") || (isAny("c") && size.empty()))
      types.push_back(builder.getIntegerType(
          isAny("p") || !size.ltrim('h').empty() ? 64 : 32));
    else
      return emitError(op.getLoc())
             << "a kernel cannot print with '" << start.drop_back(rest.size())
             << "'; it can print numbers, as with %d, %lld and %g [no-escape]";
  }
  if (types.size() > op.getArgs().size())
    return emitError(op.getLoc())
           << "the format prints " << types.size() << " values, but is given "
           << op.getArgs().size() << " [no-escape]";
  for (auto [index, wanted, given] :
       llvm::enumerate(types, op.getArgs().take_front(types.size()).getTypes()))
    if (isa<FloatType>(wanted) != isa<FloatType>(given))
      return emitError(op.getLoc())
             << "the format prints value " << index + 1 << " as "
             << (isa<FloatType>(wanted) ? "a float" : "an integer")
             << ", but it has type " << given << "; use "
             << (isa<FloatType>(given) ? "%g" : "%lld") << " [no-escape]";
  return types;
}
