//===- ImageFormat.h - LLVM's offload binary format, v1 -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_IMAGEFORMAT_H
#define OFFLOAD_LIB_RUNTIME_CORE_IMAGEFORMAT_H

#include <cstdint>

namespace offloadrt::format {

struct Header {
  uint32_t magic, version;
  uint64_t size, entryOffset, entrySize;
};
struct Entry {
  uint16_t imageKind, offloadKind;
  uint32_t flags;
  uint64_t stringOffset, numStrings, imageOffset, imageSize;
};
struct StringEntry {
  uint64_t keyOffset, valueOffset;
};

} // namespace offloadrt::format

#endif // OFFLOAD_LIB_RUNTIME_CORE_IMAGEFORMAT_H
