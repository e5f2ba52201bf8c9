//===- Elementwise.cpp - Fusion of ops on tensors, by cost ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Elementwise.h"

#include "Analysis/Kernels.h"
#include "Import/Linalg/Elements.h"

#include "Import/Linalg/Sizes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::offload;

/// Past these, a kernel would run short of registers.
constexpr int64_t maxOps = 200, maxOperands = 24;

static bool isOnlyUser(Operation *user, Value value) {
  return llvm::all_of(value.getUsers(),
                      [&](Operation *other) { return other == user; });
}

/// A fill or a broadcast costs nothing to repeat.
static bool isFree(linalg::LinalgOp op) {
  return op.getBlock()->without_terminator().empty();
}

/// Whether its body may run later. A failed assertion ends the program either
/// way.
static bool mayMove(linalg::LinalgOp op) {
  return !op.getBlock()
              ->walk([](Operation *inner) -> WalkResult {
                return success(
                    isa<cf::AssertOp>(inner) ||
                    inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
                    isMemoryEffectFree(inner));
              })
              .wasInterrupted();
}

static bool isWorthFusing(OpOperand &operand) {
  auto producer = operand.get().getDefiningOp<linalg::LinalgOp>();
  auto consumer = cast<linalg::LinalgOp>(operand.getOwner());
  if (!isPointwise(producer) || !consumer.hasPureTensorSemantics() ||
      producer->getBlock() != consumer->getBlock() || !mayMove(producer) ||
      countOps(producer) + countOps(consumer) > maxOps ||
      producer->getNumOperands() + consumer->getNumOperands() > maxOperands)
    return false;
  AffineMap map = consumer.getMatchingIndexingMap(&operand);
  // A transposition would change how a contraction reads memory.
  if (isFree(producer) &&
      (map.isPermutation() || !consumer.getNumReductionLoops()))
    return true;
  if (!operand.get().hasOneUse() || !map.isPermutation())
    return false;
  // A sum of products keeps its rows and columns, and a kernel to itself.
  return !contains<scf::ForOp>(producer) ||
         (isPointwise(consumer) && !contains<scf::ForOp>(consumer) &&
          map.isIdentity() &&
          consumer.getIndexingMapsArray().back().isIdentity());
}

static linalg::GenericOp generalize(IRRewriter &rewriter, Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return generic;
  rewriter.setInsertionPoint(op);
  return linalg::generalizeNamedOp(rewriter, cast<linalg::LinalgOp>(op))
      .value_or(nullptr);
}

/// Gives the op that now stands for the consumer.
static Operation *fuse(IRRewriter &rewriter, Operation *consumer,
                       unsigned position) {
  Value input = consumer->getOperand(position);
  auto generic = generalize(rewriter, consumer);
  if (!generic)
    return consumer;
  // Each use takes a copy, or the fused op would give that result as well.
  rewriter.setInsertionPoint(generic);
  Operation *copy = rewriter.clone(*input.getDefiningOp());
  if (auto producer = generalize(rewriter, copy))
    copy = producer;
  OpOperand *operand = &generic->getOpOperand(position);
  operand->set(copy->getResult(0));
  rewriter.setInsertionPoint(generic);
  FailureOr<linalg::ElementwiseOpFusionResult> fused = failure();
  if (linalg::areElementwiseOpsFusable(operand))
    fused = linalg::fuseElementwiseOps(rewriter, operand);
  operand->set(input);
  copy->erase();
  if (failed(fused))
    return generic;
  for (Value result : generic->getResults())
    result.replaceAllUsesWith(fused->replacements.lookup(result));
  generic->erase();
  if (input.use_empty())
    input.getDefiningOp()->erase();
  return fused->fusedOp;
}

/// Upstream reshapes only ops that index by loops alone, and no 0 for a size
/// of 1.
static void dropConstantIndices(IRRewriter &rewriter, linalg::GenericOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  rewriter.setInsertionPoint(op);
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap &map = maps[input->getOperandNumber()];
    SmallVector<ReassociationIndices> groups;
    SmallVector<AffineExpr> kept;
    for (auto [dim, expr, size] :
         llvm::enumerate(map.getResults(), op.getShape(input))) {
      bool stays = size != 1 || !isa<AffineConstantExpr>(expr);
      if (groups.empty() || (stays && !kept.empty()))
        groups.emplace_back();
      groups.back().push_back(int64_t(dim));
      if (stays)
        kept.push_back(expr);
    }
    if (kept.size() == map.getNumResults())
      continue;
    groups.resize(kept.size());
    input->set(tensor::CollapseShapeOp::create(rewriter, op.getLoc(),
                                               input->get(), groups));
    map = AffineMap::get(map.getNumDims(), 0, kept, op.getContext());
  }
  op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
}

/// Moves an elementwise op above a reshape of a sum of products.
static Operation *hoistAboveReshape(IRRewriter &rewriter, linalg::LinalgOp op) {
  if (!isPointwise(op) || !op.getIndexingMapsArray().back().isIdentity() ||
      contains<scf::ForOp>(op))
    return op;
  auto inputs = op.getDpsInputOperands();
  auto *found = llvm::find_if(inputs, [&](OpOperand *input) {
    auto expand = input->get().getDefiningOp<tensor::ExpandShapeOp>();
    auto producer =
        expand ? expand.getSrc().getDefiningOp<linalg::LinalgOp>() : nullptr;
    return isPointwise(producer) && contains<scf::ForOp>(producer) &&
           producer->hasOneUse() && isOnlyUser(op, expand) &&
           expand.getType().getShape() ==
               op.getShape(op.getDpsInitOperand(0)) &&
           op.getMatchingIndexingMap(input).isIdentity();
  });
  if (found == inputs.end())
    return op;
  auto expand = (*found)->get().getDefiningOp<tensor::ExpandShapeOp>();
  auto groups = llvm::filter_to_vector(
      expand.getReassociationIndices(),
      [](ArrayRef<int64_t> group) { return group.size() > 1; });
  linalg::GenericOp generic = generalize(rewriter, op);
  if (!generic)
    return op;
  dropConstantIndices(rewriter, generic);
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  if (!llvm::all_of(
          maps, [](AffineMap map) { return map.isProjectedPermutation(); }) ||
      !linalg::areDimSequencesPreserved(maps, groups))
    return generic;
  auto collapsed = linalg::collapseOpIterationDims(generic, groups, rewriter);
  if (failed(collapsed))
    return generic;
  rewriter.replaceOp(generic, collapsed->results);
  // Upstream asks the operands for dynamic sizes, which counts as a use.
  for (Operation *user : llvm::to_vector(expand->getUsers()))
    if (auto size = dyn_cast<tensor::DimOp>(user))
      resolveSize(size);
  for (Value input : collapsed->collapsedOp.getDpsInputs())
    if (auto undo = input.getDefiningOp<tensor::CollapseShapeOp>();
        undo && undo.getSrc() == expand &&
        undo.getType() == expand.getSrcType())
      rewriter.replaceOp(undo, expand.getSrc());
  if (expand.use_empty())
    expand.erase();
  return collapsed->collapsedOp;
}

/// Has an op that reads one element twice, as a square does, read it once.
static void mergeEqualInputs(linalg::GenericOp op) {
  for (int64_t position = op ? op.getNumDpsInputs() : 0; position-- > 0;) {
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    for (int64_t other = 0; other < position; ++other) {
      if (op->getOperand(other) != op->getOperand(position) ||
          maps[other] != maps[position])
        continue;
      op.getBody()->getArgument(position).replaceAllUsesWith(
          op.getBody()->getArgument(other));
      op.getBody()->eraseArgument(position);
      op.getInputsMutable().erase(position);
      maps.erase(maps.begin() + position);
      op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
      break;
    }
  }
}

static void dropUnreadOutput(IRRewriter &rewriter, linalg::LinalgOp op) {
  OpOperand *output = isPointwise(op) ? op.getDpsInitOperand(0) : nullptr;
  Operation *source = output ? output->get().getDefiningOp() : nullptr;
  if (!isa_and_nonnull<linalg::LinalgOp, tensor::ExpandShapeOp>(source) ||
      op.payloadUsesValueFromOperand(output) ||
      !op.getMatchingIndexingMap(output).isPermutation())
    return;
  rewriter.setInsertionPoint(op);
  Value whole = output->get();
  if (Value destination = findDestination(whole))
    return output->set(destination);
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(rewriter, op.getLoc(), whole);
  output->set(tensor::EmptyOp::create(rewriter, op.getLoc(), sizes,
                                      getElementTypeOrSelf(whole)));
}

void offload::dropUnreadOutputs(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](linalg::LinalgOp op) { dropUnreadOutput(rewriter, op); });
}

void offload::fuseElementwise(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](linalg::LinalgOp first) {
    if (!first.hasPureTensorSemantics())
      return;
    Operation *op = hoistAboveReshape(rewriter, first);
    if (auto inputs = cast<linalg::LinalgOp>(op).getDpsInputs();
        isPointwise(cast<linalg::LinalgOp>(op)) && inputs.size() == 2 &&
        inputs[0] == inputs[1])
      if (linalg::GenericOp generic = generalize(rewriter, op))
        op = generic;
    mergeEqualInputs(dyn_cast<linalg::GenericOp>(op));
    // A producer's own inputs take its place, and may now be worth fusing too.
    for (int64_t position = 0;
         position < cast<linalg::LinalgOp>(op).getNumDpsInputs();) {
      Value input = op->getOperand(position);
      if (isWorthFusing(op->getOpOperand(position)))
        op = fuse(rewriter, op, position);
      position += op->getOperand(position) == input;
    }
  });
}
