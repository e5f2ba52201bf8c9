//===- Recipe.cpp - What a template needs to know of an op ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arrays/Recipe.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::offload;

static void append(std::string &list, StringRef entry) {
  list += ((list.empty() ? "" : ", ") + entry).str();
}

static std::string declare(StringRef name, Type type) {
  return llvm::formatv("%{0}: {1}", name, type);
}

void Recipe::alias(StringRef name, Type type) {
  aliases += llvm::formatv("!{0} = {1}\n", name, type);
}

/// Forgets what no kernel gains from, so that more ops share their code.
static MemRefType generalize(MemRefType type) {
  if (type.getRank() > 1 && type.getLayout().isIdentity())
    return type;
  MemRefType::Builder general(type);
  if (type.getRank() == 1)
    general.setShape(ShapedType::kDynamic);
  return general.setLayout(
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic,
                             type.getStridesAndOffset().first));
}

void Recipe::addBuffers(Emitter &emit, StringRef name, ValueRange buffers,
                        Use use) {
  size_t first = arguments.size();
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    if (!buffer)
      continue;
    std::string own =
        name.str() + (buffers.size() > 1 ? std::to_string(index) : "");
    MemRefType type = generalize(cast<MemRefType>(buffer.getType()));
    arguments.push_back(
        {own, emit.createOrFold<memref::CastOp>(type, buffer), use});
  }
  addLists(name, ArrayRef(arguments).drop_front(first));
}

void Recipe::addLists(StringRef name, ArrayRef<Argument> buffers) {
  std::string values, types, inputs, regions, regionTypes, usedTypes;
  for (const auto &[own, buffer, use] : buffers) {
    Type type = buffer.getType();
    Type region = RegionType::get(
        cast<MemRefType>(type),
        cast<StrategyAttrInterface>(UnsafeAttr::get(type.getContext())));
    append(values, "%" + own);
    append(types, llvm::formatv("{0}", type).str());
    append(inputs, declare(own, type));
    append(regions, declare(own, region));
    append(regionTypes, llvm::formatv("{0}", region).str());
    append(usedTypes,
           llvm::formatv("{0}", use == Use::Read ? type : region).str());
  }
  std::string prefix = name.str();
  set("has_" + prefix, !values.empty());
  variables[prefix] = values;
  variables[prefix + "_types"] = types;
  variables[prefix + "_inputs"] = inputs;
  variables[prefix + "_regions"] = regions;
  variables[prefix + "_region_types"] = regionTypes;
  variables[prefix + "_used_types"] = usedTypes;
}

/// A function's parameters start with buffers, and end with a place.
static std::pair<ValueRange, Place> splitPlace(ValueRange parameters,
                                               const Recipe &recipe) {
  ValueRange buffers = parameters.drop_back(
      llvm::count_if(parameters.getTypes(), llvm::IsaPred<IndexType>));
  return {buffers, {parameters.drop_front(buffers.size()), recipe.axis}};
}

/// Whether a value of the type stands for one element, and is not a joined one.
static bool converts(ArrayRef<Type> elements, Type type) {
  return elements.size() == 1 &&
         (elements[0] == type || elements[0].isSignlessIntOrIndexOrFloat());
}

static Value emitLoad(Emitter &emit, func::FuncOp function,
                      const Recipe &recipe) {
  auto [buffers, place] = splitPlace(function.getArguments(), recipe);
  Values parts;
  for (Value buffer : buffers)
    parts.push_back(loadElement(emit, buffer, place));
  Type type = function.getResultTypes()[0];
  return converts(getElementTypes(buffers), type)
             ? convertNumber(emit, parts[0], type, /*isUnsigned=*/false)
             : joinParts(emit, parts);
}

static void emitStore(Emitter &emit, ValueRange parameters,
                      const Recipe &recipe) {
  auto [regions, place] = splitPlace(parameters.drop_front(), recipe);
  SmallVector<Type> types = getElementTypes(regions);
  Value value = parameters[0];
  Values parts = converts(types, value.getType())
                     ? Values{convertNumber(emit, value, types[0], false)}
                     : splitParts(emit, value, types);
  for (auto [part, region] : llvm::zip(parts, regions))
    storeElement(emit, part, region, place);
}

static void define(func::FuncOp function, const Recipe &recipe) {
  Emitter emit(function);
  emit.setInsertionPointToEnd(function.addEntryBlock());
  StringRef name = function.getName();
  Values results;
  if (Recipe::Body body = recipe.functions.lookup(name))
    results = {body(emit, function.getArguments())};
  else if (name.starts_with("load_"))
    results = {emitLoad(emit, function, recipe)};
  else if (name.starts_with("store_"))
    emitStore(emit, function.getArguments(), recipe);
  else
    llvm::report_fatal_error("a recipe does not define @" + name);
  func::ReturnOp::create(emit, results);
}

/// Every message about the template's ops then points at the user's op.
static void relocate(ModuleOp module, Location loc) {
  module.walk([&](Operation *op) { op->setLoc(loc); });
  module.walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments()) {
      auto named = dyn_cast<NameLoc>(argument.getLoc());
      argument.setLoc(named ? NameLoc::get(named.getName(), loc) : loc);
    }
  });
}

OwningOpRef<ModuleOp> offload::instantiate(const Recipe &recipe, Location loc,
                                           bool forGpu, bool unrolls) {
  Variables variables = recipe.variables;
  variables["gpu"] = forGpu ? "1" : "0";
  variables["unrolled"] =
      unrolls ? "{loop_annotation = #llvm.loop_annotation<unroll = <full = "
                "true>>}"
              : "";
  variables["rolled"] =
      "{loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}";
  variables["unscheduled"] =
      "attributes {offload.schedule = #offload.schedule<{any = []}>}";
  for (const Recipe::Argument &argument : recipe.arguments)
    append(variables["arguments"],
           declare(argument.name, argument.value.getType()));
  auto module = parseSourceString<ModuleOp>(
      recipe.aliases + expandTemplate(recipe.file, std::move(variables)),
      ParserConfig(loc.getContext(), /*verifyAfterParse=*/false));
  if (!module)
    return nullptr;
  relocate(*module, loc);
  for (auto function : module->getOps<func::FuncOp>())
    if (function.isExternal())
      define(function, recipe);
  return module;
}
