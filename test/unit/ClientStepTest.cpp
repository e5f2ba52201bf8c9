//===- ClientStepTest.cpp - A schedule step from outside ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::offload;

namespace {

/// Has each thread do the work of its mirror image along x.
struct Reverse : PassWrapper<Reverse, OperationPass<KernelOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Reverse)

  void runOnOperation() override {
    KernelOp kernel = getOperation();
    if (kernel.getBlock()) {
      emitError(kernel.getLoc(),
                "a kernel that states its block cannot be reversed");
      return signalPassFailure();
    }
    kernel.walk([](gpu::GlobalIdOp id) {
      if (id.getDimension() != gpu::Dimension::x)
        return;
      ImplicitLocOpBuilder builder(id.getLoc(), id->getNextNode());
      auto next = arith::AddIOp::create(
          builder, id, arith::ConstantIndexOp::create(builder, 1));
      Value mirrored = arith::SubIOp::create(
          builder, ThreadCountOp::create(builder, 0), next);
      id.getResult().replaceAllUsesExcept(mirrored, next);
    });
  }
};

struct ReverseAttr
    : Attribute::AttrBase<ReverseAttr, Attribute, AttributeStorage,
                          StepAttrInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ReverseAttr)
  using Base::Base;
  static constexpr StringLiteral name = "steps.reverse";

  std::unique_ptr<Pass> createPass() const {
    return std::make_unique<Reverse>();
  }
};

struct StepsDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StepsDialect)
  explicit StepsDialect(MLIRContext *context)
      : Dialect("steps", context, TypeID::get<StepsDialect>()) {
    addAttributes<ReverseAttr>();
  }
  static StringRef getDialectNamespace() { return "steps"; }

  Attribute parseAttribute(DialectAsmParser &parser, Type) const override {
    return parser.parseKeyword("reverse") ? nullptr
                                          : ReverseAttr::get(getContext());
  }
  void printAttribute(Attribute, DialectAsmPrinter &printer) const override {
    printer << "reverse";
  }
};

struct ClientStep : ClientTest {
  ClientStep() { registry.insert<StepsDialect>(); }

  /// Each thread writes its turn, which shows the order of a small launch.
  bool compile(StringRef steps, StringRef block = "",
               const PipelineOptions &options = {}) {
    return load(
        R"(
      !out = !offload.region<?xindex, #offload.linear>
      !counter = !offload.region<i64, #offload.atomic>
      offload.kernel @queue(%out: !out, %counter: !counter) )" +
            block +
            " attributes {offload.schedule = #offload.schedule<{any = [" +
            steps + R"(]}>} {
        offload.view %mine = %out[] : !out as memref<index>,
                     %next = %counter[] : !counter as memref<i64> {
          %one = arith.constant 1 : i64
          %old = memref.atomic_rmw addi %one, %next[] : (i64, memref<i64>) -> i64
          %turn = arith.index_cast %old : i64 to index
          memref.store %turn, %mine[] : memref<index>
        }
        offload.return
      }
      func.func @run(%out: memref<?xindex>) {
        %zero = arith.constant 0 : i64
        %counter = memref.alloca() : memref<i64>
        memref.store %zero, %counter[] : memref<i64>
        offload.launch @queue(%out, %counter) : memref<?xindex>, memref<i64>
        return
      })",
        options);
  }

  std::vector<int64_t> run() {
    std::vector<int64_t> turns(5, -1);
    call("run", turns);
    return turns;
  }
};

TEST_F(ClientStep, IsApplied) {
  ASSERT_TRUE(compile("")) << messages;
  EXPECT_EQ(run(), (std::vector<int64_t>{0, 1, 2, 3, 4}));
  ASSERT_TRUE(compile("#steps.reverse")) << messages;
  EXPECT_EQ(run(), (std::vector<int64_t>{4, 3, 2, 1, 0}));
}

TEST_F(ClientStep, ComposesWithOursUnderTheSanitizer) {
  PipelineOptions options;
  options.sanitize = true;
  ASSERT_TRUE(compile("#steps.reverse, #offload.coarsen<axis = x, items = 2>, "
                      "#offload.distribute<block = [2]>",
                      "", options))
      << messages;
  EXPECT_EQ(run(), (std::vector<int64_t>{4, 3, 2, 1, 0}));
}

TEST_F(ClientStep, CanRefuseAKernel) {
  EXPECT_FALSE(compile("#steps.reverse", "block(32)"));
  EXPECT_TRUE(said("cannot be reversed")) << messages;
}

} // namespace
