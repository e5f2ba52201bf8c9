//===- UpstreamTest.cpp - What the analyses assume of MLIR's helpers ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace mlir;

namespace {

struct Upstream : testing::Test {
  Upstream() {
    context
        .loadDialect<arith::ArithDialect, func::FuncDialect, scf::SCFDialect>();
  }

  /// The last op of a function of `%n`, an index.
  Operation *parse(const std::string &body) {
    module = parseSourceString<ModuleOp>(
        "func.func @f(%n: index) {\n" + body + "\nreturn }", &context);
    auto function = *module->getOps<func::FuncOp>().begin();
    return function.front().getTerminator()->getPrevNode();
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
};

TEST_F(Upstream, TakesACarriedValueForTheCounter) {
  auto loop = cast<scf::ForOp>(
      parse("scf.for %i = %n to %n step %n iter_args(%at = %n) -> index {"
            "scf.yield %at : index }"));
  EXPECT_EQ(scf::getForInductionVarOwner(loop.getRegionIterArg(0)), loop);
  EXPECT_FALSE(offload::getCountedLoop(loop.getRegionIterArg(0)));
  EXPECT_EQ(offload::getCountedLoop(loop.getInductionVar()), loop);
}

TEST_F(Upstream, CallsARemainderPureThoughItCanTrap) {
  EXPECT_TRUE(isPure(parse("%r = arith.remui %n, %n : index")));
  EXPECT_TRUE(isPure(parse("%r = arith.remsi %n, %n : index")));
  EXPECT_TRUE(isPure(parse("%r = arith.floordivsi %n, %n : index")));
  EXPECT_FALSE(isPure(parse("%r = arith.divui %n, %n : index")));
}

TEST_F(Upstream, KnowsNoTripCountFromZeroToAStepThatMayBeZero) {
  auto loop = cast<scf::ForOp>(parse("%c0 = arith.constant 0 : index\n"
                                     "scf.for %i = %c0 to %n step %n {}"));
  EXPECT_FALSE(loop.getStaticTripCount());
}

TEST_F(Upstream, ReadsANarrowConstantAsSigned) {
  EXPECT_EQ(
      getConstantIntValue(parse("%c = arith.constant 200 : i8")->getResult(0)),
      -56);
  EXPECT_EQ(
      getConstantIntValue(parse("%c = arith.constant true")->getResult(0)), -1);
}

} // namespace
