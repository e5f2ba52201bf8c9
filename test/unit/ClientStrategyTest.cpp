//===- ClientStrategyTest.cpp - A client's strategy, proved and run -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/JIT.h"
#include "offload/Dialect/Offload.h"
#include "offload/Runtime/Runtime.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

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

struct ClientDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ClientDialect)
  explicit ClientDialect(MLIRContext *context)
      : Dialect("client", context, TypeID::get<ClientDialect>()) {
    addAttributes<SpreadAttr>();
  }
  static StringRef getDialectNamespace() { return "client"; }

  Attribute parseAttribute(DialectAsmParser &parser, Type) const override {
    int64_t halves = 0;
    if (parser.parseKeyword("spread") || parser.parseLess() ||
        parser.parseInteger(halves) || parser.parseGreater())
      return {};
    return SpreadAttr::get(getContext(), halves);
  }
  void printAttribute(Attribute, DialectAsmPrinter &printer) const override {
    printer << "spread";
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

struct Stop {
  void operator()(JIT *jit) const {
    jit->stop();
    delete jit;
  }
};
using Running = std::unique_ptr<JIT, Stop>;

struct ClientStrategy : testing::Test {
  Running compile(int halves, bool sanitize = false) {
    setenv("OFFLOAD_DEVICE", "discrete", /*replace=*/1);
    DialectRegistry registry;
    registerOffloadDialects(registry);
    registry.insert<ClientDialect>();
    MLIRContext context(registry);
    ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
      messages += diagnostic.str();
      for (Diagnostic &note : diagnostic.getNotes())
        messages += "; " + note.str();
    });
    auto module = parseSourceString<ModuleOp>(
        ("!out = !offload.region<?xindex, #client.spread<" + Twine(halves) +
         ">>" + program)
            .str(),
        &context);
    PipelineOptions options;
    options.sanitize = sanitize;
    if (!module)
      return nullptr;
    FailureOr<Program> compiled = compileProgram(*module, options);
    if (failed(compiled))
      return nullptr;
    Running jit(llvm::cantFail(JIT::load(*compiled)).release());
    jit->start();
    return jit;
  }

  std::string messages;
  std::vector<int64_t> out = std::vector<int64_t>(7, -1);
  int64_t memref[5] = {0, int64_t(out.data()), 0, 7, 1};
};

TEST_F(ClientStrategy, GivesTheLaunchItsSize) {
  for (bool sanitize : {false, true}) {
    Running jit = compile(3, sanitize);
    ASSERT_TRUE(jit) << messages;
    std::fill(out.begin(), out.end(), -1);
    reinterpret_cast<void (*)(int64_t *)>(jit->lookup("_mlir_ciface_run_all"))(
        memref);
    EXPECT_EQ(out, (std::vector<int64_t>{0, 1, -1, 2, 3, -1, 4}));
  }
}

TEST_F(ClientStrategy, IsRefusedWithAWitnessIfThreadsShare) {
  EXPECT_FALSE(compile(1));
  EXPECT_NE(
      messages.find("threads (0, 0, 0) and (1, 0, 0) both own element [0]"),
      std::string::npos)
      << messages;
}

TEST_F(ClientStrategy, ReportsAShortLaunchToTheHandler) {
  Running jit = compile(3);
  ASSERT_TRUE(jit) << messages;
  offloadSetErrorHandler(
      [](OffloadErrorKind, const char *, const char *message, void *text) {
        *static_cast<std::string *>(text) = message;
      },
      &messages);
  reinterpret_cast<void (*)(int64_t *, int64_t)>(
      jit->lookup("_mlir_ciface_run"))(memref, 4);
  offloadSetErrorHandler(nullptr, nullptr);
  EXPECT_EQ(offloadClearError(), OffloadErrorInvalid);
  EXPECT_NE(messages.find("has 4 threads along x, but region 'out' needs 5"),
            std::string::npos)
      << messages;
  EXPECT_EQ(out[0], -1);
}

} // namespace
