//===- ChainLaunch.h - The host code that runs a chain ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_CHAINLAUNCH_H
#define OFFLOAD_HOST_STENCILS_CHAINLAUNCH_H

#include "Host/Stencils/ChainKernel.h"

namespace mlir::offload {

/// Launches a chain's kernel where the trace's conditions hold, and where the
/// fields are large enough to gain.
class ChainLauncher {
public:
  /// With `isTest`, it runs on any device and at any size.
  ChainLauncher(Trace &trace, const Chain &chain, const Wavefront &front,
                const ChainKernel &made, KernelOp kernel,
                const Hardware &hardware, Operation *before, bool isTest);

  /// Has the kernel run all the rounds that it can before the loop, which then
  /// goes on from there.
  void runRounds();
  /// Runs it in place of these ops.
  void runInstead(ArrayRef<Operation *> ops);

private:
  /// The buffers that a field is loaded from and stored to.
  struct Ends {
    Value source, target;
    SmallVector<Value> origin;
  };
  using AllEnds = DenseMap<unsigned, Ends>;

  Value emitIsLarge();
  Value emitHolds(bool steady, IRMapping &round);
  AllEnds findEnds();
  Value emitReserve(const AllEnds &ends, ValueRange shadows);
  void emitGeometry();
  /// Gives the state after its rounds.
  Values emitPass(const AllEnds &ends, Values state, Value rounds,
                  Value storesAll);
  Value emitCountRounds(ValueRange state);
  Values emitPasses(ValueRange state, Value rounds);
  IRMapping bind(ValueRange state);
  /// Gives what `body` does if the chain may run, and else `otherwise`.
  Values emitGuarded(function_ref<Values()> body, ValueRange otherwise);

  Trace &trace;
  const Chain &chain;
  const Wavefront &front;
  const ChainKernel &made;
  KernelOp kernel;
  const Hardware &hardware;
  bool isTest;
  /// The second builds what is the same in every round.
  Emitter emit, before;
  Replay replay;
  Value device, planes, blocksAcross, blocksInPlane, blocks;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_CHAINLAUNCH_H
