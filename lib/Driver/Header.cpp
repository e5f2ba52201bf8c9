//===- Header.cpp - A C header for a module's functions -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Structs.h"
#include "Driver/Compiler.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::offload;

/// Empty if C has no such type.
static std::string getScalarType(Type type) {
  if (type.isIndex())
    return "int64_t";
  if (type.isF32() || type.isF64())
    return type.isF32() ? "float" : "double";
  if (isa<LLVM::LLVMPointerType>(type))
    return "void *";
  if (type.isInteger(1))
    return "bool";
  for (unsigned width : {8, 16, 32, 64})
    if (type.isInteger(width))
      return (type.isUnsignedInteger() ? "uint" : "int") +
             std::to_string(width) + "_t";
  return "";
}

static std::string toIdentifier(StringRef name) {
  static const llvm::StringSet<> reserved(
      llvm::from_range,
      llvm::split(
          "alignas alignof and and_eq asm auto bitand bitor bool break case "
          "catch char class co_await co_return co_yield compl concept const "
          "const_cast consteval constexpr constinit continue decltype default "
          "delete do double dynamic_cast else enum explicit export extern "
          "false float for friend goto if inline int linux long mutable "
          "namespace new noexcept not not_eq nullptr operator or or_eq private "
          "protected public register reinterpret_cast requires restrict return "
          "short signed sizeof static static_assert static_cast struct switch "
          "template this thread_local throw true try typedef typeid typename "
          "typeof union unix unsigned using virtual void volatile while xor "
          "xor_eq",
          ' '));
  std::string identifier = name.empty() || llvm::isDigit(name[0]) ? "f_" : "";
  for (char c : name)
    identifier += llvm::isAlnum(c) ? c : '_';
  return reserved.contains(identifier) || name.ends_with("_t")
             ? identifier + "_"
             : identifier;
}

static std::string quote(StringRef text) {
  std::string quoted = "\"";
  for (unsigned char c : text)
    quoted += llvm::isAlnum(char(c)) || c == '_'
                  ? std::string(1, char(c))
                  : std::string{'\\', char('0' + c / 64), char('0' + c / 8 % 8),
                                char('0' + c % 8)};
  return quoted + '"';
}

namespace {

class HeaderWriter {
public:
  void declare(func::FuncOp function);
  std::string types, functions;

private:
  std::string getType(Type type);
  std::string getStruct(LLVM::LLVMStructType type);
  void define(StringRef name, const Twine &fields);
  llvm::StringSet<> used;
};

} // namespace

/// Several headers may define it.
void HeaderWriter::define(StringRef name, const Twine &fields) {
  if (used.insert(name).second)
    types += llvm::formatv("#ifndef {0}_DEFINED\n#define {0}_DEFINED\n"
                           "typedef struct {{\n{1}} {0};\n#endif\n\n",
                           name, fields.str());
}

std::string HeaderWriter::getStruct(LLVM::LLVMStructType type) {
  if (!getStructLayout(type))
    return "";
  std::string fields;
  for (auto [index, whole] : llvm::enumerate(type.getBody())) {
    std::string sizes;
    Type field = whole;
    for (; auto array = dyn_cast<LLVM::LLVMArrayType>(field);
         field = array.getElementType())
      sizes += llvm::formatv("[{0}]", array.getNumElements());
    std::string name = getType(field);
    if (name.empty())
      return "";
    fields += llvm::formatv("  {0} field{1}{2};\n", name, index, sizes);
  }
  std::string name =
      type.isIdentified()
          ? toIdentifier(type.getName())
          : "OffloadStruct_" +
                llvm::utohexstr(uint32_t(llvm::xxh3_64bits(fields)));
  define(name, fields);
  return name;
}

std::string HeaderWriter::getType(Type type) {
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return getStruct(record);
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return getScalarType(type);
  std::string element = getType(memref.getElementType()), suffix;
  if (isAggregate(memref.getElementType()))
    suffix = element;
  else
    llvm::raw_string_ostream(suffix) << memref.getElementType();
  std::string name = llvm::formatv("OffloadMemRef{0}D_{1}", memref.getRank(),
                                   toIdentifier(suffix));
  define(name,
         llvm::formatv(
             "  {0} *allocated, *aligned;\n  int64_t offset{1};\n",
             element.empty() ? "void" : element,
             memref.getRank()
                 ? llvm::formatv(", sizes[{0}], strides[{0}]", memref.getRank())
                       .str()
                 : ""));
  return name;
}

/// Adds the type and the C expression of each number in a value.
static void flatten(Type type, const std::string &value,
                    SmallVectorImpl<std::string> &types,
                    SmallVectorImpl<std::string> &values) {
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
    for (auto [index, field] : llvm::enumerate(record.getBody()))
      flatten(field, value + ".field" + std::to_string(index), types, values);
  } else if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    for (uint64_t i = 0; i < array.getNumElements(); ++i)
      flatten(array.getElementType(), value + "[" + std::to_string(i) + "]",
              types, values);
  } else {
    types.push_back(getScalarType(type));
    values.push_back(value);
  }
}

/// A dense tensor is passed as the memref that bufferization makes of it.
static Type asPassed(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding() ||
      !MemRefType::isValidElementType(tensor.getElementType()))
    return type;
  return MemRefType::get(tensor.getShape(), tensor.getElementType());
}

void HeaderWriter::declare(func::FuncOp function) {
  auto inputs = llvm::map_to_vector(function.getArgumentTypes(), asPassed),
       outputs = llvm::map_to_vector(function.getResultTypes(), asPassed);
  std::string name = toIdentifier(function.getName());
  while (!used.insert(name).second)
    name += '_';
  auto results =
      llvm::map_to_vector(outputs, [&](Type type) { return getType(type); });
  SmallVector<std::string> parameters;
  for (Type type : inputs)
    parameters.push_back(isa<MemRefType>(type) ? "const " + getType(type) + " *"
                                               : getType(type));
  if (llvm::is_contained(results, "") || llvm::is_contained(parameters, "")) {
    functions += "/* " + name + " has a type that C lacks. */\n";
    return;
  }
  // Anything but one scalar comes back through a first parameter.
  std::string result = "void";
  if (results.size() > 1) {
    functions += "typedef struct {\n";
    for (auto [index, type] : llvm::enumerate(results))
      functions += llvm::formatv("  {0} result{1};\n", type, index);
    functions += "} " + name + "_results;\n";
    parameters.insert(parameters.begin(), name + "_results *");
  } else if (!results.empty() &&
             isa<MemRefType, LLVM::LLVMStructType>(outputs[0])) {
    parameters.insert(parameters.begin(), results[0] + " *");
  } else if (!results.empty()) {
    result = results[0];
  }
  auto bind = [&](StringRef as, ArrayRef<std::string> taken) {
    functions +=
        llvm::formatv("{0} {1}({2})\n    __asm__({3});\n", result, as,
                      taken.empty() ? "void" : llvm::join(taken, ", "),
                      quote(("_mlir_ciface_" + function.getName()).str()));
  };
  if (llvm::none_of(function.getArgumentTypes(), isAggregate))
    return bind(name, parameters);

  // LLVM passes a struct as its numbers, one by one, which C does not.
  SmallVector<std::string> taken, passed;
  size_t first = parameters.size() - function.getNumArguments();
  for (auto [index, parameter] : llvm::enumerate(parameters)) {
    std::string value = "p" + std::to_string(index);
    Type type =
        index < first ? Type() : function.getArgumentTypes()[index - first];
    if (type && isAggregate(type)) {
      flatten(type, value, taken, passed);
    } else {
      taken.push_back(parameter);
      passed.push_back(value);
    }
    parameter += " " + value;
  }
  bind(name + "_flat", taken);
  functions += llvm::formatv(
      "static inline {0} {1}({2}) {{\n  {3}{1}_flat({4});\n}\n", result, name,
      llvm::join(parameters, ", "), result == "void" ? "" : "return ",
      llvm::join(passed, ", "));
}

std::string offload::writeHeader(ModuleOp module) {
  HeaderWriter writer;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic() && !function.isExternal() &&
        function.getName() != "main")
      writer.declare(function);
  return "/* Generated by offload-compile. An element of a memref is at\n"
         "   aligned[offset + i * strides[0] + ...]. Sizes, strides and the "
         "offset must\n"
         "   agree with the memref's type where that fixes them. */\n"
         "#pragma once\n\n#include <stdbool.h>\n#include <stdint.h>\n\n"
         "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n" +
         writer.types + writer.functions + "\n#ifdef __cplusplus\n}\n#endif\n";
}
