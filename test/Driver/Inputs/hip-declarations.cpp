//===- hip-declarations.cpp - Our declarations, against HIP's header ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Hip/HipDriver.h"
#include "Standin/HipHeader.h"

#include <cstddef>
#include <type_traits>

using namespace offloadrt;

/// Whether a value of our type is passed as one of HIP's is.
template <typename Ours, typename Theirs>
constexpr bool isAlike() {
  using A = std::remove_cv_t<Ours>;
  using B = std::remove_cv_t<Theirs>;
  if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>) {
    using To = std::remove_cv_t<std::remove_pointer_t<A>>;
    // These are how we spell a handle and an address.
    if constexpr (std::is_void_v<To> || std::is_same_v<To, char>)
      return !std::is_pointer_v<std::remove_pointer_t<B>> || std::is_void_v<To>;
    else
      return isAlike<To, std::remove_pointer_t<B>>();
  } else {
    return sizeof(A) == sizeof(B) &&
           std::is_pointer_v<A> == std::is_pointer_v<B> &&
           std::is_floating_point_v<A> == std::is_floating_point_v<B>;
  }
}

template <typename R, typename... Ours, typename S, typename... Theirs>
constexpr bool agree(R (*)(Ours...), S (*)(Theirs...)) {
  if constexpr (sizeof...(Ours) != sizeof...(Theirs))
    return false;
  else
    return (isAlike<R, S>() && ... && isAlike<Ours, Theirs>());
}

#define CHECK_FUNCTION(member, symbol)                                         \
  static_assert(agree(decltype(hip::Driver::member)(), symbol), #symbol);
OFFLOAD_HIP_FUNCTIONS(CHECK_FUNCTION)

// The comparison can fail.
static_assert(!agree(decltype(hip::Driver::copyWithin)(), hipMemsetD8Async));
static_assert(!agree(decltype(hip::Driver::deviceGet)(), hipDeviceTotalMem));
static_assert(!agree(decltype(hip::Driver::waitEvent)(), hipEventRecord));

static_assert(sizeof(hip::Properties) == sizeof(hipDeviceProp_t));
static_assert(alignof(hip::Properties) == alignof(hipDeviceProp_t));
static_assert(offsetof(hip::Properties, arch) ==
              offsetof(hipDeviceProp_t, gcnArchName));

#define CHECK_VALUE(ours, theirs) static_assert(long(ours) == long(theirs));
CHECK_VALUE(gpu::outOfMemory, hipErrorOutOfMemory)
CHECK_VALUE(gpu::notReady, hipErrorNotReady)
CHECK_VALUE(gpu::illegalAddress, hipErrorIllegalAddress)
CHECK_VALUE(gpu::launchTimeout, hipErrorLaunchTimeOut)
CHECK_VALUE(gpu::assertion, hipErrorAssert)
CHECK_VALUE(gpu::launchFailed, hipErrorLaunchFailure)
CHECK_VALUE(hip::noDevice, hipErrorNoDevice)
CHECK_VALUE(hip::invalidDevice, hipErrorInvalidDevice)
CHECK_VALUE(gpu::nonBlockingStream, hipStreamNonBlocking)
CHECK_VALUE(gpu::untimedEvent, hipEventDisableTiming)
CHECK_VALUE(gpu::portableMemory, hipHostMallocPortable)
CHECK_VALUE(gpu::relaxedCapture, hipStreamCaptureModeRelaxed)
CHECK_VALUE(gpu::activeCapture, hipStreamCaptureStatusActive)
CHECK_VALUE(hip::MaxPitch, hipDeviceAttributeMaxPitch)
CHECK_VALUE(hip::MemoryBusBits, hipDeviceAttributeMemoryBusWidth)
CHECK_VALUE(hip::MemoryKilohertz, hipDeviceAttributeMemoryClockRate)
CHECK_VALUE(hip::MaxSharedBytes, hipDeviceAttributeMaxSharedMemoryPerBlock)
CHECK_VALUE(hip::hostToDevice, hipMemcpyHostToDevice)
CHECK_VALUE(hip::deviceToHost, hipMemcpyDeviceToHost)
CHECK_VALUE(hip::devicePointerAttribute, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER)

/// The header gives these as pointers, which are not constants.
int main() {
  return gpu::threadStream != uintptr_t(hipStreamPerThread) ||
         hip::bufferPointer != uintptr_t(HIP_LAUNCH_PARAM_BUFFER_POINTER) ||
         hip::bufferSize != uintptr_t(HIP_LAUNCH_PARAM_BUFFER_SIZE) ||
         hip::extraEnd != uintptr_t(HIP_LAUNCH_PARAM_END);
}
