//===- Recipe.h - What a template needs to know of an op --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A template has kernels, and a function @main that takes the op's place. What
// depends on the op's types is left to functions that the template declares:
//
//   @load_...(buffers, place) -> value      Joins an element of each buffer.
//   @store_...(value, regions, place)       The reverse.
//   Any other                               The recipe defines it.
//
// For one buffer of numbers, the first two convert the number instead.

#ifndef OFFLOAD_LIB_ARRAYS_RECIPE_H
#define OFFLOAD_LIB_ARRAYS_RECIPE_H

#include "Arrays/Elements.h"
#include "Arrays/Template.h"

namespace mlir::offload {

struct Recipe {
  enum class Use { Read, Write, Overwrite };
  struct Argument {
    std::string name;
    Value value;
    Use use;
  };
  using Body = std::function<Value(Emitter &, ValueRange)>;

  void set(StringRef name, int64_t number) {
    variables[name] = std::to_string(number);
  }
  /// Defines `!name`.
  void alias(StringRef name, Type type);
  /// Gives @main the index `%name`.
  void addSize(StringRef name, Value size) {
    arguments.push_back({name.str(), size, Use::Read});
  }
  /// Gives @main those of the buffers that are not null. It adds their lists.
  void addBuffers(Emitter &emit, StringRef name, ValueRange buffers,
                  Use use = Use::Read);
  /// Sets `$has_name`, and these lists: `$name` and `$name_types`; the
  /// parameters `$name_inputs` and `$name_regions`; `$name_region_types`; and
  /// `$name_used_types`, which has regions for the buffers that are written.
  void addLists(StringRef name, ArrayRef<Argument> buffers);

  /// The name of the template. It sees `$gpu`, unless it `suitsAll` devices.
  StringRef file;
  bool suitsAll = false;
  /// Whether its kernels stay in bounds whatever the buffers hold.
  bool staysInBounds = true;
  std::optional<int64_t> axis;
  Variables variables;
  std::string aliases;
  SmallVector<Argument> arguments;
  llvm::StringMap<Body> functions;
};

/// The template's IR for one kind of device. Null after an error.
OwningOpRef<ModuleOp> instantiate(const Recipe &recipe, Location loc,
                                  bool forGpu, bool unrolls);

/// Each emits the host's checks of sizes before the op.
Recipe makeRecipe(ScanOp op, func::FuncOp combiner);
Recipe makeRecipe(SortOp op, func::FuncOp comparator);
Recipe makeRecipe(CompactOp op);
Recipe makeRecipe(BincountOp op);
Recipe makeRecipe(SearchSortedOp op);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ARRAYS_RECIPE_H
