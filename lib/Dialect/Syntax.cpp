//===- Syntax.cpp - Parsers and printers of kernels and views -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload/Dialect/Offload.h"

#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace mlir::offload;

using Argument = OpAsmParser::Argument;

/// Keeps the names of buffers, so that messages can use them.
static void keepNames(OpAsmParser &parser, MutableArrayRef<Argument> args) {
  for (Argument &arg : args) {
    StringRef name = arg.ssaName.name.drop_front();
    if (arg.sourceLoc || name.empty() || !isa<MemRefType, RegionType>(arg.type))
      continue;
    arg.sourceLoc =
        NameLoc::get(parser.getBuilder().getStringAttr(name),
                     parser.getEncodedSourceLoc(arg.ssaName.location));
  }
}

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &result) {
  Builder &builder = parser.getBuilder();
  (void)impl::parseOptionalVisibilityKeyword(parser, result.attributes);
  StringAttr name;
  SmallVector<Argument> args;
  if (parser.parseSymbolName(name, getSymNameAttrName(result.name),
                             result.attributes) ||
      parser.parseArgumentList(args, AsmParser::Delimiter::Paren,
                               /*allowType=*/true, /*allowAttrs=*/true))
    return failure();
  auto types =
      llvm::map_to_vector(args, [](const Argument &arg) { return arg.type; });
  result.addAttribute(getFunctionTypeAttrName(result.name),
                      TypeAttr::get(builder.getFunctionType(types, {})));
  call_interface_impl::addArgAndResultAttrs(builder, result, args, {},
                                            getArgAttrsAttrName(result.name),
                                            getResAttrsAttrName(result.name));

  bool hasBlock = false, hasWorkgroup = false, isUnsafe = false;
  auto parseOnce = [&](StringRef keyword, bool &seen) {
    return !seen && (seen = succeeded(parser.parseOptionalKeyword(keyword)));
  };
  while (true) {
    if (parseOnce("block", hasBlock)) {
      SmallVector<int64_t> block;
      if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
            return parser.parseInteger(block.emplace_back());
          }))
        return failure();
      result.addAttribute(getBlockAttrName(result.name),
                          builder.getDenseI64ArrayAttr(block));
    } else if (parseOnce("workgroup", hasWorkgroup)) {
      SmallVector<Argument> buffers;
      if (parser.parseArgumentList(buffers, AsmParser::Delimiter::Paren,
                                   /*allowType=*/true))
        return failure();
      args.append(buffers);
    } else if (parseOnce("unsafe", isUnsafe)) {
      result.addAttribute(getUnsafeAttrName(result.name),
                          builder.getUnitAttr());
    } else {
      break;
    }
  }
  keepNames(parser, args);
  return failure(parser.parseOptionalAttrDictWithKeyword(result.attributes) ||
                 parser.parseRegion(*result.addRegion(), args));
}

void KernelOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  if (std::optional<StringRef> visibility = getSymVisibility())
    printer << *visibility << ' ';
  printer.printSymbolName(getName());
  function_interface_impl::printFunctionSignature(
      printer, *this, getArgumentTypes(), /*isVariadic=*/false, {});
  if (std::optional<ArrayRef<int64_t>> block = getBlock())
    printer << " block(" << *block << ')';
  if (!getWorkgroupBuffers().empty()) {
    printer << " workgroup(";
    llvm::interleaveComma(getWorkgroupBuffers(), printer, [&](BlockArgument a) {
      printer.printRegionArgument(a);
    });
    printer << ')';
  }
  if (getUnsafe())
    printer << " unsafe";
  function_interface_impl::printFunctionAttributes(
      printer, *this,
      {getFunctionTypeAttrName(), getArgAttrsAttrName(), getResAttrsAttrName(),
       getSymVisibilityAttrName(), getBlockAttrName(), getUnsafeAttrName()});
  printer << ' ';
  printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

ParseResult ViewOp::parse(OpAsmParser &parser, OperationState &result) {
  Builder &builder = parser.getBuilder();
  SmallVector<Argument> args;
  auto parseBinding = [&]() -> ParseResult {
    Argument view;
    OpAsmParser::UnresolvedOperand region;
    SmallVector<Argument> indices;
    Type regionType;
    if (parser.parseArgument(view) || parser.parseEqual() ||
        parser.parseOperand(region) ||
        parser.parseArgumentList(indices,
                                 AsmParser::Delimiter::OptionalSquare) ||
        parser.parseColonType(regionType) || parser.parseKeyword("as") ||
        parser.parseType(view.type))
      return failure();
    args.push_back(view);
    for (Argument &index : indices) {
      index.type = builder.getIndexType();
      args.push_back(index);
    }
    return parser.resolveOperand(region, regionType, result.operands);
  };
  if (parser.parseCommaSeparatedList(parseBinding) ||
      parser.parseOptionalArrowTypeList(result.types))
    return failure();
  keepNames(parser, args);

  Region &thenRegion = *result.addRegion(), &elseRegion = *result.addRegion();
  if (parser.parseRegion(thenRegion, args))
    return failure();
  ensureTerminator(thenRegion, builder, result.location);
  if (succeeded(parser.parseOptionalKeyword("else"))) {
    if (parser.parseRegion(elseRegion))
      return failure();
    ensureTerminator(elseRegion, builder, result.location);
  }
  return parser.parseOptionalAttrDict(result.attributes);
}

void ViewOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  llvm::interleaveComma(getBindings(), printer, [&](const Binding &binding) {
    printer << binding.view << " = " << binding.region << '[';
    printer.printOperands(binding.indices);
    printer << "] : " << binding.region.getType() << " as "
            << binding.view.getType();
  });
  printer.printOptionalArrowTypeList(getResultTypes());
  printer << ' ';
  bool printYield = getNumResults() != 0;
  printer.printRegion(getThenRegion(), false, printYield);
  if (!getElseRegion().empty()) {
    printer << " else ";
    printer.printRegion(getElseRegion(), false, printYield);
  }
  printer.printOptionalAttrDict((*this)->getAttrs());
}
