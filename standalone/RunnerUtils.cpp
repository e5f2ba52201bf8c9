//===- RunnerUtils.cpp - MLIR's functions that print ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// MLIR ships its own only as shared libraries that load all of LLVM.

#include "mlir/ExecutionEngine/RunnerUtils.h"

#include <cmath>
#include <cstring>

#define DEFINE_PRINT_MEMREF(Name, T)                                           \
  extern "C" void _mlir_ciface_printMemref##Name(UnrankedMemRefType<T> *m) {   \
    impl::printMemRef(*m);                                                     \
  }                                                                            \
  extern "C" void printMemref##Name(int64_t rank, void *descriptor) {          \
    UnrankedMemRefType<T> memref = {rank, descriptor};                         \
    impl::printMemRef(memref);                                                 \
  }
DEFINE_PRINT_MEMREF(I8, int8_t)
DEFINE_PRINT_MEMREF(I16, int16_t)
DEFINE_PRINT_MEMREF(I32, int32_t)
DEFINE_PRINT_MEMREF(I64, int64_t)
DEFINE_PRINT_MEMREF(Ind, impl::index_type)
DEFINE_PRINT_MEMREF(F32, float)
DEFINE_PRINT_MEMREF(F64, double)
DEFINE_PRINT_MEMREF(C32, impl::complex32)
DEFINE_PRINT_MEMREF(C64, impl::complex64)

extern "C" void printF16(uint16_t bits) {
  int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  float size = exponent == 31 ? (fraction ? NAN : INFINITY)
               : exponent == 0
                   ? std::ldexp(float(fraction), -24)
                   : std::ldexp(float(fraction + 1024), exponent - 25);
  printF32(bits >> 15 ? -size : size);
}

extern "C" void printBF16(uint16_t bits) {
  uint32_t wide = uint32_t(bits) << 16;
  float value = 0;
  std::memcpy(&value, &wide, sizeof value);
  printF32(value);
}
