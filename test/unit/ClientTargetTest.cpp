//===- ClientTargetTest.cpp - A target from outside -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"
#include "Target/Host/Host.h"

using namespace mlir;
using namespace mlir::offload;

namespace {

/// The text of the last module that a target of the family converted.
std::string converted;

/// A CPU that runs small blocks, as a GPU would, and has no long floats.
struct ToyTarget : HostTarget {
  ToyTarget() : HostTarget("toy") {
    hardware.runsBlocks = true;
    hardware.blockThreads = 64;
    hardware.vectorBytes = 32;
    hardware.hasLongFloats = false;
  }

  LogicalResult prepareConversion(Operation *module) const override {
    converted.clear();
    llvm::raw_string_ostream(converted) << *module;
    return success();
  }
};

struct ClientTarget : ClientTest {
  static void SetUpTestSuite() {
    registerTargetFamily({"toy", [](StringRef arch) -> std::unique_ptr<Target> {
                            return arch == "toy" ? std::make_unique<ToyTarget>()
                                                 : nullptr;
                          }});
  }

  /// The kernel squares each index in arithmetic of this type.
  bool compile(StringRef target, StringRef type = "f64",
               StringRef attributes = "") {
    PipelineOptions options;
    options.targets = {target.str()};
    return load("!t = " + type + R"(
      !out = !offload.region<?xindex, #offload.linear>
      offload.kernel @square(%out: !out) )" +
                    attributes + R"( {
        offload.view %mine = %out[%i] : !out as memref<index> {
          %n = arith.index_cast %i : index to i64
          %x = arith.sitofp %n : i64 to !t
          %y = arith.mulf %x, %x : !t
          %m = arith.fptosi %y : !t to i64
          %square = arith.index_cast %m : i64 to index
          memref.store %square, %mine[] : memref<index>
        }
        offload.return
      }
      func.func @run(%out: memref<?xindex>) {
        offload.launch @square(%out) : memref<?xindex>
        return
      })",
                options);
  }

  void expectSquares() {
    std::vector<int64_t> out(1001, -1);
    call("run", out);
    for (int64_t i = 0; i < 1001; ++i)
      ASSERT_EQ(out[i], i * i);
  }
};

TEST_F(ClientTarget, GetsAScheduleForItsHardware) {
  ASSERT_TRUE(compile("toy")) << messages;
  expectSquares();
  // Four items of 8 bytes fill its vectors, aligned or not. There are two
  // rounds of them and one for the edge, which needs one more copy.
  EXPECT_EQ(StringRef(converted).count("arith.mulf"), 4u * 2 * 3 + 1);
}

TEST_F(ClientTarget, CanBeNamedInASchedule) {
  ASSERT_TRUE(
      compile("toy", "f64",
              "attributes {offload.schedule = #offload.schedule<{any = [], "
              "toy = [#offload.coarsen<axis = x, items = 7>]}>}"))
      << messages;
  expectSquares();
  EXPECT_EQ(StringRef(converted).count("arith.mulf"), 8u);
}

TEST_F(ClientTarget, RefusesWhatItLacks) {
  ASSERT_TRUE(compile("cpu", "f80")) << messages;
  EXPECT_FALSE(compile("toy", "f80"));
  EXPECT_TRUE(said("target 'toy' has no 'arith.mulf' on 'f80'")) << messages;
}

TEST_F(ClientTarget, IsListedWithTheOthers) {
  EXPECT_FALSE(compile("other"));
  EXPECT_TRUE(said("such as sm_90, gfx90a, cpu or toy")) << messages;
}

} // namespace
