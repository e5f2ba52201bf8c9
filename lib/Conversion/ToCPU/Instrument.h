//===- Instrument.h - Calls from CPU code to the sanitizer ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOCPU_INSTRUMENT_H
#define OFFLOAD_LIB_CONVERSION_TOCPU_INSTRUMENT_H

#include "ABI/ABI.h"
#include "Conversion/Common/Constants.h"
#include "Conversion/Common/DeviceModule.h"

namespace mlir::offload {

/// Emits calls to the sanitizer. With no state, it emits nothing.
class Hooks {
public:
  Hooks(Emitter &emit, Value state, Constants &constants)
      : emit(emit), state(state), constants(constants) {}

  void beginBlock(Value number, Value memory, Value bytes) {
    call(offloadrt::abi::Event::BeginBlock, memory, bytes, number);
  }
  void switchTo(Value thread) {
    call(offloadrt::abi::Event::Switch, {}, {}, thread);
  }
  void endRound() { call(offloadrt::abi::Event::EndRound, {}, {}, {}); }

  void call(offloadrt::abi::Event event, Value address, Value bytes,
            Value number, StringRef subject = "");

private:
  Emitter &emit;
  Value state;
  Constants &constants;
};

/// Reports each access, alloca, barrier and shuffle of a thread's function.
void instrumentThread(func::FuncOp function, KernelOp kernel,
                      const DeviceArguments &arguments, Constants &constants);

/// Calls `report` with each run of bytes that `op` touches, if it is an access.
void forEachTouchedRun(Operation *op,
                       function_ref<void(Emitter &, offloadrt::abi::Event,
                                         Value address, Value bytes)>
                           report);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOCPU_INSTRUMENT_H
