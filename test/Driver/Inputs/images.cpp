//===- images.cpp - Asking which image a device runs ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/ABI.h"
#include "Cases.h"
#include "offload/Runtime/Runtime.h"

#include <string>
#include <string_view>

using namespace offloadrt;

static abi::Call call{nullptr, "here", "", nullptr, 0, 1, 0, 0};

// The linker sends the object's registration here.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __real_offloadRtRegister(abi::Module *module);
extern "C" void __wrap_offloadRtRegister(abi::Module *module) {
  call.module = module;
  __real_offloadRtRegister(module);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

static long findImage(int64_t device = abi::selectedDevice) {
  uint64_t index = 99;
  offloadRtFindImage(&call, device, &index);
  return long(index);
}

static bool isFor(long index, const char *arch) {
  const abi::Image &image = call.module->images[index];
  // Code follows the table of strings.
  return std::string_view(image.bytes, 200).find(arch) != std::string::npos;
}

static void eachDeviceHasItsOwn() {
  EXPECT(isFor(findImage(), "sm_90"));
  EXPECT(isFor(findImage(1), "sm_80"));
  long entries = standinCountCalls("cuCtxGetCurrent");
  EXPECT(isFor(findImage(0), "sm_90"));
  EXPECT_EQ(standinCountCalls("cuCtxGetCurrent"), entries);
  EXPECT_EQ(standinCountCalls("cuModuleLoadData"), 2);
  EXPECT_EQ(standinCountCalls("cuStreamSynchronize"), 0);
}

static void theHostHasItsOwn() {
  setenv("OFFLOAD_DEVICE", "discrete", 1);
  EXPECT(!isFor(findImage(), "sm_"));
  EXPECT_EQ(standinCountCalls("cuInit"), 0);
}

static void aCaptureIsUnharmed() {
  useDevice(0);
  void *stream = createStream(CuBlocking);
  CU(cuStreamBeginCapture_v2(stream, CuGlobal));
  EXPECT(isFor(findImage(), "sm_90"));
  endCapture(stream);
}

/// Opens the device, and leaves the module to be loaded.
static void openDevice() { offloadFreePinned(offloadAllocPinned(1)); }

static void aRefusedImageIsPassedOver() {
  openDevice();
  standinSpare("cuCtxGetCurrent cuCtxSetCurrent "
               "cuThreadExchangeStreamCaptureMode");
  standinFail(1, StandinOnce);
  EXPECT(isFor(findImage(), "sm_80"));
}

static void theLaunchReportsAFailure() {
  static std::string message;
  offloadSetErrorHandler([](OffloadErrorKind, const char *, const char *text,
                            void *) { message = text; },
                         nullptr);
  openDevice();
  standinFail(1, StandinOnce);
  EXPECT_EQ(findImage(), 0);
  EXPECT_EQ(offloadClearError(), 0);
  uint64_t words[abi::geometryWords] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
  abi::Call launch = call;
  launch.numWords = abi::geometryWords;
  offloadRtLaunch(&launch, abi::selectedDevice, words);
  EXPECT_EQ(offloadClearError(), OffloadErrorDevice);
  EXPECT_EQ(message.find("cannot select the device"), 0);
  EXPECT(isFor(findImage(), "sm_90"));
}

int main() {
  RUN_CASE(eachDeviceHasItsOwn);
  RUN_CASE(theHostHasItsOwn);
  RUN_CASE(aCaptureIsUnharmed);
  RUN_CASE(aRefusedImageIsPassedOver);
  RUN_CASE(theLaunchReportsAFailure);
  return numFailedCases;
}
