//===- ThreadPlaces.cpp - The elements that each thread of a block may touch
//-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/ThreadPlaces.h"

#include "Analysis/BlockValues.h"
#include "Analysis/Linear.h"
#include "Analysis/Loops.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::offload;

/// The work limits for one access.
constexpr int64_t maxElements = 1 << 16;
constexpr size_t maxValues = 96;

namespace {

/// Integers that follow from thread ids and from the counters of constant
/// loops.
struct Formula {
  /// Adds the value and what it needs, unless it follows from anything else.
  bool add(Value value, ArrayRef<int64_t> block);
  /// In the thread with this number, and at this point of the loops.
  bool run(ArrayRef<int64_t> block, int64_t thread, int64_t point);
  const APInt &operator[](Value value) const {
    return results[numbers.lookup(value)];
  }

  /// Each comes after its operands.
  SmallVector<Value> values;
  DenseMap<Value, unsigned> numbers;
  SmallVector<APInt> results;
  int64_t points = 1;
  unsigned depth = 0;
};

} // namespace

static int64_t countTrips(scf::ForOp loop) {
  auto bounds = getConstantIntValues(
      getAsOpFoldResult(loop->getOperands().take_front(3)));
  if (!bounds || (*bounds)[0] < 0 || (*bounds)[1] > INT32_MAX ||
      (*bounds)[1] < 0 || (*bounds)[2] < 1)
    return 0;
  return llvm::divideCeilSigned((*bounds)[1] - (*bounds)[0], (*bounds)[2]);
}

bool Formula::add(Value value, ArrayRef<int64_t> block) {
  if (numbers.contains(value))
    return true;
  unsigned width = getIntegerWidth(value);
  if (!width || width > 64 || values.size() + depth > maxValues)
    return false;
  if (Operation *op = value.getDefiningOp()) {
    llvm::SaveAndRestore deeper(depth, depth + 1);
    if (op->getNumRegions() ||
        !llvm::all_of(op->getOperands(),
                      [&](Value operand) { return add(operand, block); }))
      return false;
    auto ones = llvm::map_to_vector(op->getOperands(), [](Value operand) {
      return APInt(getIntegerWidth(operand), 1);
    });
    if (!evaluate(op, ones, block, 0))
      return false;
  } else {
    scf::ForOp loop = getCountedLoop(value);
    if (!loop || countTrips(loop) < 1 ||
        points * countTrips(loop) > maxElements)
      return false;
    points *= countTrips(loop);
  }
  numbers[value] = values.size();
  values.push_back(value);
  return true;
}

bool Formula::run(ArrayRef<int64_t> block, int64_t thread, int64_t point) {
  results.clear();
  for (Value value : values) {
    if (Operation *op = value.getDefiningOp()) {
      std::optional<APInt> result =
          evaluate(op,
                   llvm::map_to_vector<3>(
                       op->getOperands(),
                       [&](Value operand) { return (*this)[operand]; }),
                   block, thread);
      if (!result)
        return false;
      results.push_back(*result);
      continue;
    }
    scf::ForOp loop = getCountedLoop(value);
    int64_t trips = countTrips(loop);
    results.emplace_back(getIntegerWidth(value),
                         *getConstantIntValue(loop.getLowerBound()) +
                             point % trips *
                                 *getConstantIntValue(loop.getStep()));
    point /= trips;
  }
  return true;
}

ThreadPlaces::Places ThreadPlaces::enumerate(const Access &access) const {
  size_t rank = access.indices.size();
  ArrayRef<int64_t> shape = access.memref.getType().getShape();
  Places places = {rank};
  Formula formula;
  int64_t threads = llvm::product_of(block);
  auto tryToAdd = [&](Value value, int64_t elements) {
    Formula more = formula;
    bool fits = more.add(value, block) &&
                more.points * threads * elements <= maxElements;
    if (fits)
      formula = more;
    return fits;
  };
  int64_t elements = 1;
  while (places.first && !access.offsets &&
         ShapedType::isStatic(shape[places.first - 1]) &&
         tryToAdd(access.indices[places.first - 1],
                  elements * access.extents[places.first - 1]))
    elements *= access.extents[--places.first];
  if (places.first == rank)
    return places;
  SmallVector<std::pair<Value, bool>> conditions;
  for (Operation *op = access.op; !isa<KernelOp>(op); op = op->getParentOp())
    if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
        branch && tryToAdd(branch.getCondition(), elements))
      conditions.emplace_back(branch.getCondition(),
                              op->getBlock() == branch.thenBlock());

  for (int64_t number = 0; number < threads * formula.points; ++number) {
    int64_t thread = number % threads;
    if (!formula.run(block, thread, number / threads))
      return {rank};
    if (llvm::any_of(conditions, [&](auto each) {
          return formula[each.first].isZero() == each.second;
        }))
      continue;
    for (int64_t element = 0; element < elements; ++element) {
      int64_t key = 0, rest = element;
      bool isInside = true;
      for (size_t dim = places.first; dim < rank && isInside; ++dim) {
        uint64_t index = formula[access.indices[dim]].getSExtValue() +
                         uint64_t(rest % access.extents[dim]);
        rest /= access.extents[dim];
        isInside = index < uint64_t(shape[dim]);
        key = key * shape[dim] + int64_t(isInside ? index : 0);
      }
      // An index that is out of bounds touches nothing, as its check comes
      // first.
      places.staysInside &= isInside;
      if (isInside &&
          places.threads.try_emplace(key, thread).first->second != thread)
        places.threads[key] = -1;
    }
  }
  return places;
}

const ThreadPlaces::Places &ThreadPlaces::get(const Access &access) {
  std::unique_ptr<Places> &places = known[access.op];
  if (!places)
    places = std::make_unique<Places>(enumerate(access));
  return *places;
}

bool ThreadPlaces::areApart(const Access &a, const Access &b) {
  // Through a view, two indices may name one element.
  if (a.memref != b.memref ||
      !(isa<BlockArgument>(a.memref)
            ? isa<KernelOp>(Value(a.memref).getParentBlock()->getParentOp())
            : isa<RecycleOp>(a.memref.getDefiningOp())))
    return false;
  const Places &first = get(a), &second = get(b);
  return first.first == second.first && first.first < a.indices.size() &&
         llvm::all_of(
             first.threads,
             [&](auto place) {
               auto other = second.threads.find(place.first);
               return other == second.threads.end() ||
                      (place.second >= 0 && other->second == place.second);
             });
}
