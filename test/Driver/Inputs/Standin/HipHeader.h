//===- HipHeader.h - HIP's own header ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_DRIVER_INPUTS_STANDIN_HIPHEADER_H
#define OFFLOAD_TEST_DRIVER_INPUTS_STANDIN_HIPHEADER_H

#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>

// From version 6, these names stand for others. We mean the library's symbol.
#ifdef hipGetDeviceProperties
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
#undef hipDeviceProp_t
#define hipDeviceProp_t hipDeviceProp_tR0000
extern "C" decltype(hipGetDevicePropertiesR0000) hipGetDeviceProperties;
#endif
#pragma GCC visibility pop

#endif // OFFLOAD_TEST_DRIVER_INPUTS_STANDIN_HIPHEADER_H
