//===- Polynomials.cpp - A kernel's indices as polynomials ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Polynomials.h"

#include "Analysis/Kernels.h"
#include "Analysis/Loops.h"
#include "Analysis/Residues.h"
#include "Dialect/Emitter.h"

#include "mlir/Dialect/Index/IR/IndexOps.h"

using namespace mlir;
using namespace mlir::offload;

/// A value past these is an atom of which nothing is known.
constexpr unsigned maxTerms = 32, maxDegree = 8, maxDepth = 200;

static void addTerm(ModularSum &sum, const ModularSum::Product &product,
                    uint64_t coefficient) {
  if (!(sum.terms[product] += coefficient))
    sum.terms.erase(product);
}

ModularSum ModularSum::of(int64_t number) {
  ModularSum constant;
  addTerm(constant, {}, number);
  return constant;
}

ModularSum ModularSum::operator+(const ModularSum &other) const {
  ModularSum sum{terms, std::min(bits, other.bits)};
  for (const auto &[product, coefficient] : other.terms)
    addTerm(sum, product, coefficient);
  return sum;
}

ModularSum ModularSum::operator*(const ModularSum &other) const {
  ModularSum sum{{}, std::min(bits, other.bits)};
  for (const auto &[first, p] : terms) {
    for (const auto &[second, q] : other.terms) {
      Product product = first;
      llvm::append_range(product, second);
      llvm::sort(product);
      addTerm(sum, product, p * q);
    }
  }
  return sum;
}

std::optional<int64_t> ModularSum::getConstant() const {
  if (terms.empty())
    return 0;
  if (terms.size() == 1 && terms.begin()->first.empty())
    return int64_t(terms.begin()->second);
  return std::nullopt;
}

Polynomials::Polynomials(KernelOp kernel) : kernel(kernel) {
  Emitter emit(kernel.getLoc(), kernel.getContext());
  emit.setInsertionPointToEnd(&idOps);
  for (unsigned id = 0; id < Partition::NumIds; ++id)
    ids.push_back(id < Partition::BlockId ? emit.id<gpu::ThreadIdOp>(id % 3)
                  : id < Partition::GlobalId
                      ? emit.id<gpu::BlockIdOp>(id % 3)
                      : emit.id<gpu::GlobalIdOp>(id % 3));
  for (Value parameter : kernel.getParameters())
    if (parameter.getType().isSignlessIntOrIndex())
      uniform.insert(parameter);
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) { add(op); });
}

Value Polynomials::unify(Value value) const {
  return unified.lookup_or(value, value);
}

std::optional<unsigned> Polynomials::findId(Value value) const {
  const Value *found = llvm::find(ids, unify(value));
  return found == ids.end() ? std::nullopt
                            : std::optional<unsigned>(found - ids.begin());
}

bool Polynomials::isFunction(Operation *op) const {
  if (op->getNumRegions() || op->getNumResults() != 1)
    return false;
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    Value root = getUnderlyingBuffer(load.getMemref());
    return root.getDefiningOp<memref::GetGlobalOp>() ||
           llvm::is_contained(kernel.getParameters(), root);
  }
  // Two copies of such an op may round differently.
  auto flags = dyn_cast<arith::ArithFastMathInterface>(op);
  if (flags && flags.getFastMathFlagsAttr() &&
      flags.getFastMathFlagsAttr().getValue() != arith::FastMathFlags::none)
    return false;
  return isa<DimOp, gpu::BlockDimOp, gpu::GridDimOp>(op) ||
         (llvm::is_contained({"arith", "index", "memref"},
                             op->getName().getDialectNamespace()) &&
          isMemoryEffectFree(op));
}

Operation *Polynomials::getFunction(Value value) const {
  value = unify(value);
  return depths.contains(value) ? value.getDefiningOp() : nullptr;
}

void Polynomials::addIndices(ViewOp view) {
  for (const ViewOp::Binding &binding : view.getBindings()) {
    Partition partition = binding.region.getType().getPartition();
    for (auto [dim, index] : llvm::enumerate(binding.indices)) {
      if (!partition.isExclusive())
        unified[index] =
            ids[Partition::GlobalId + binding.indices.size() - 1 - dim];
      else if (partition.kind == Partition::Kind::Indexed && dim == 1)
        unified[index] = ids[Partition::GlobalId];
      else if (partition.kind == Partition::Kind::Affine)
        if (auto id = dyn_cast<AffineDimExpr>(partition.origin.getResult(dim)))
          unified[index] = ids[id.getPosition()];
    }
  }
}

void Polynomials::add(Operation *op) {
  if (auto view = dyn_cast<ViewOp>(op))
    return addIndices(view);
  for (Value id : ids) {
    Operation *own = id.getDefiningOp();
    if (op->getName() == own->getName() &&
        op->getInherentAttr("dimension") == own->getInherentAttr("dimension"))
      unified[op->getResult(0)] = id;
  }
  if (!isFunction(op))
    return;
  auto getOperands = [&](Operation *of) {
    return llvm::map_to_vector(of->getOperands(),
                               [&](Value operand) { return unify(operand); });
  };
  SmallVector<Value> operands = getOperands(op);
  Value result = op->getResult(0);
  unsigned depth = 0;
  for (Value operand : operands)
    depth = std::max(depth, depths.lookup(operand) + 1);
  if (depth > maxDepth)
    return;
  size_t hash =
      llvm::hash_combine(op->getName(), result.getType(), op->hashProperties(),
                         llvm::hash_combine_range(operands));
  SmallVector<Operation *, 1> &alike = functions[hash >> 2];
  for (Operation *other : alike) {
    if (other->getName() == op->getName() && getOperands(other) == operands &&
        other->getResult(0).getType() == result.getType() &&
        other->getPropertiesAsAttribute() == op->getPropertiesAsAttribute()) {
      unified[result] = other->getResult(0);
      return;
    }
  }
  alike.push_back(op);
  depths[result] = depth;

  bool isSize = isa<DimOp, memref::DimOp>(op) &&
                llvm::is_contained(kernel.getParameters(), operands[0]);
  if (auto dim = dyn_cast<memref::DimOp>(op); dim && isSize)
    isSize = uint64_t(dim.getConstantIndex().value_or(-1)) <
             uint64_t(cast<MemRefType>(operands[0].getType()).getRank());
  if (result.getType().isSignlessIntOrIndex() &&
      (isSize || llvm::all_of(operands, [&](Value operand) {
         return uniform.contains(operand);
       })))
    uniform.insert(result);
}

bool Polynomials::isUniform(const ModularSum &x) const {
  return llvm::all_of(x.terms, [&](const auto &term) {
    return llvm::all_of(term.first,
                        [&](unsigned atom) { return isUniform(atoms[atom]); });
  });
}

ModularSum Polynomials::makeAtom(Value value) {
  auto [entry, isNew] = numbers.try_emplace(value, atoms.size());
  if (isNew)
    atoms.push_back(value);
  return {{{{entry->second}, 1}}};
}

std::optional<ModularSum> Polynomials::findSpan(scf::ForOp loop) {
  SmallVector<Value> ends = {loop.getUpperBound()};
  if (auto least = ends[0].getDefiningOp<arith::MinSIOp>();
      least && !loop.getUnsignedCmp())
    ends.append({least.getLhs(), least.getRhs()});
  for (Value end : ends)
    if (ModularSum span = get(end) - get(loop.getLowerBound());
        isUniform(span) && span.bits >= getIntegerWidth(end))
      return span;
  return std::nullopt;
}

ModularSum Polynomials::expand(Value value) {
  unsigned width = getIntegerWidth(value);
  if (width != 32 && width != 64)
    return makeAtom(value);
  if (std::optional<int64_t> number = getSignedConstant(value))
    return ModularSum::of(*number);
  if (scf::ForOp loop = getCountedLoop(value)) {
    // With a small step, a loop that starts at an id is rather a triangle's
    // row.
    constexpr int64_t leastStride = 32;
    ModularSum first = get(loop.getLowerBound());
    bool strides = getSignedConstant(loop.getStep()).value_or(leastStride) >=
                       leastStride &&
                   isUniform(loop.getUpperBound());
    if (!isUniform(loop.getStep()) ||
        !(isUniform(loop.getLowerBound()) || findSpan(loop) || strides))
      return makeAtom(value);
    trips[value] = loop;
    ModularSum counter = first + get(loop.getStep()) * makeAtom(value);
    counter.bits = std::min(counter.bits, width);
    return counter;
  }
  Operation *op = getFunction(value);
  if (!op || matchResidue(value))
    return makeAtom(value);
  auto operand = [&](unsigned i) { return get(op->getOperand(i)); };
  ModularSum x;
  if (isa<arith::AddIOp, index::AddOp>(op)) {
    x = operand(0) + operand(1);
  } else if (isa<arith::SubIOp, index::SubOp>(op)) {
    x = operand(0) - operand(1);
  } else if (isa<arith::MulIOp, index::MulOp>(op)) {
    x = operand(0) * operand(1);
  } else if (isa<arith::ShLIOp>(op) && operand(1).getConstant()) {
    x = operand(0) * ModularSum::of(int64_t(
                         uint64_t(1) << (*operand(1).getConstant() & 63)));
  } else if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
                 arith::ExtUIOp, arith::TruncIOp>(op) &&
             llvm::is_contained({32u, 64u},
                                getIntegerWidth(op->getOperand(0)))) {
    x = operand(0);
    width = std::min(width, getIntegerWidth(op->getOperand(0)));
  } else {
    return makeAtom(value);
  }
  x.bits = std::min(x.bits, width);
  bool isLarge =
      x.terms.size() > maxTerms || llvm::any_of(x.terms, [](const auto &term) {
        return term.first.size() > maxDegree;
      });
  return isLarge ? makeAtom(value) : x;
}

ModularSum Polynomials::get(Value value) {
  value = unify(value);
  if (auto found = known.find(value); found != known.end())
    return found->second;
  ModularSum x = expand(value);
  return known[value] = x;
}

SmallVector<Fact> Polynomials::describePath(Operation *op) const {
  SmallVector<Fact> facts = describePathTo(op);
  for (; op != kernel; op = op->getParentOp()) {
    auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
    auto cover = branch && op->getBlock() == branch.thenBlock()
                     ? branch.getCondition().getDefiningOp<CoverOp>()
                     : nullptr;
    for (unsigned axis = 0; cover && axis < 3; ++axis)
      facts.push_back({(axis < cover.getExtents().size()
                            ? Linear::atom(cover.getExtents()[axis])
                            : Linear(1)) -
                       Linear::atom(ids[Partition::GlobalId + axis]) - 1});
  }
  return facts;
}
