//===- ClientStrategyTest.cpp - A client's strategy, proved and run -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"
#include "offload/Runtime/Runtime.h"

#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::offload;

namespace {

/// `#client.spread<N>` gives thread g the element g * N / 2, rounded down.
struct SpreadStorage : AttributeStorage {
  using KeyTy = int64_t;
  explicit SpreadStorage(int64_t halves) : halves(halves) {}
  bool operator==(KeyTy key) const { return key == halves; }
  static SpreadStorage *construct(AttributeStorageAllocator &allocator,
                                  KeyTy key) {
    return new (allocator.allocate<SpreadStorage>()) SpreadStorage(key);
  }
  int64_t halves;
};

struct SpreadAttr : Attribute::AttrBase<SpreadAttr, Attribute, SpreadStorage,
                                        StrategyAttrInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SpreadAttr)
  using Base::Base;
  static constexpr StringLiteral name = "client.spread";

  FailureOr<Partition> getPartition(ArrayRef<int64_t>,
                                    function_ref<InFlightDiagnostic()>) const {
    AffineExpr id = getAffineDimExpr(Partition::GlobalId, getContext());
    Partition partition;
    partition.origin = AffineMap::get(Partition::NumIds, 0,
                                      (id * getImpl()->halves).floorDiv(2));
    return partition;
  }
};

/// `#client.modular` multiplies modulo a prime, and is its own strategy.
struct ModularAttr
    : Attribute::AttrBase<ModularAttr, Attribute, AttributeStorage,
                          StrategyAttrInterface::Trait,
                          CombinerAttrInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ModularAttr)
  using Base::Base;
  static constexpr StringLiteral name = "client.modular";
  static constexpr int64_t prime = 1'000'003;

  FailureOr<Partition> getPartition(ArrayRef<int64_t>,
                                    function_ref<InFlightDiagnostic()>) const {
    Partition partition;
    partition.kind = Partition::Kind::Reduce;
    partition.customCombiner = *this;
    return partition;
  }
  bool canCombine(Type type) const { return type.isIndex(); }
  Value emitIdentity(ImplicitLocOpBuilder &builder, Type) const {
    return arith::ConstantIndexOp::create(builder, 1);
  }
  Value emitCombine(ImplicitLocOpBuilder &builder, Value a, Value b) const {
    return arith::RemUIOp::create(
        builder, arith::MulIOp::create(builder, a, b),
        arith::ConstantIndexOp::create(builder, prime));
  }
};

struct ClientDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ClientDialect)
  explicit ClientDialect(MLIRContext *context)
      : Dialect("client", context, TypeID::get<ClientDialect>()) {
    addAttributes<SpreadAttr, ModularAttr>();
  }
  static StringRef getDialectNamespace() { return "client"; }

  Attribute parseAttribute(DialectAsmParser &parser, Type) const override {
    if (succeeded(parser.parseOptionalKeyword("modular")))
      return ModularAttr::get(getContext());
    int64_t halves = 0;
    if (parser.parseKeyword("spread") || parser.parseLess() ||
        parser.parseInteger(halves) || parser.parseGreater())
      return {};
    return SpreadAttr::get(getContext(), halves);
  }
  void printAttribute(Attribute attribute,
                      DialectAsmPrinter &printer) const override {
    printer << (isa<SpreadAttr>(attribute) ? "spread" : "modular");
  }
};

constexpr StringLiteral program = R"(
  offload.kernel @number(%out: !out) {
    offload.view %mine = %out[] : !out as memref<index> {
      %id = gpu.global_id x
      memref.store %id, %mine[] : memref<index>
    }
    offload.return
  }
  func.func @run(%out: memref<?xindex>, %threads: index) {
    offload.launch @number(%out) threads(%threads) : memref<?xindex>
    return
  }
  func.func @run_all(%out: memref<?xindex>) {
    offload.launch @number(%out) : memref<?xindex>
    return
  })";

struct ClientStrategy : ClientTest {
  ClientStrategy() { registry.insert<ClientDialect>(); }

  bool compile(int halves, bool sanitize = false) {
    PipelineOptions options;
    options.sanitize = sanitize;
    return load("!out = !offload.region<?xindex, #client.spread<" +
                    Twine(halves) + ">>" + program,
                options);
  }

  std::vector<int64_t> out = std::vector<int64_t>(7, -1);
};

TEST_F(ClientStrategy, GivesTheLaunchItsSize) {
  for (bool sanitize : {false, true}) {
    ASSERT_TRUE(compile(3, sanitize)) << messages;
    std::fill(out.begin(), out.end(), -1);
    call("run_all", out);
    EXPECT_EQ(out, (std::vector<int64_t>{0, 1, -1, 2, 3, -1, 4}));
  }
}

TEST_F(ClientStrategy, IsRefusedWithAWitnessIfThreadsShare) {
  EXPECT_FALSE(compile(1));
  EXPECT_TRUE(said("threads (0, 0, 0) and (1, 0, 0) both own element [0]"))
      << messages;
}

TEST_F(ClientStrategy, ReportsAShortLaunchToTheHandler) {
  ASSERT_TRUE(compile(3)) << messages;
  offloadSetErrorHandler(
      [](OffloadErrorKind, const char *, const char *message, void *text) {
        *static_cast<std::string *>(text) = message;
      },
      &messages);
  call("run", out, int64_t(4));
  offloadSetErrorHandler(nullptr, nullptr);
  EXPECT_EQ(offloadClearError(), OffloadErrorInvalid);
  EXPECT_TRUE(said("has 4 threads along x, but region 'out' needs 5"))
      << messages;
  EXPECT_EQ(out[0], -1);
}

constexpr StringLiteral factorial = R"(
  !product = !offload.region<1xindex, #client.modular>
  offload.kernel @multiply(%product: !product) {
    offload.view %mine = %product[%i] : !product as memref<1xindex> {
      %one = arith.constant 1 : index
      %factor = arith.addi %i, %one : index
      affine.store %factor, %mine[0] : memref<1xindex>
    }
    offload.return
  }
  func.func @run(%out: memref<?xindex>, %n: index) {
    %product = memref.cast %out : memref<?xindex> to memref<1xindex>
    offload.launch @multiply(%product) threads(%n) : memref<1xindex>
    return
  })";

TEST_F(ClientStrategy, ReducesWithItsOwnCombiner) {
  for (bool emulateGPU : {false, true}) {
    PipelineOptions options;
    options.emulateGPU = emulateGPU;
    ASSERT_TRUE(load(factorial, options)) << messages;
    std::vector<int64_t> product = {5};
    int64_t n = 20'001, expected = 5;
    call("run", product, n);
    for (int64_t factor = 1; factor <= n; ++factor)
      expected = expected * factor % ModularAttr::prime;
    EXPECT_EQ(product[0], expected);
  }
}

TEST_F(ClientStrategy, HasItsCombinerCheckTheType) {
  EXPECT_FALSE(
      load("offload.kernel @k(%r: !offload.region<f32, #client.modular>) "
           "{ offload.return }"));
  EXPECT_TRUE(said("cannot reduce elements of type 'f32'")) << messages;
}

} // namespace
