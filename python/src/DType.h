//===- DType.h - The types of scalars and elements --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_PYTHON_DTYPE_H
#define OFFLOAD_PYTHON_DTYPE_H

#include "Support.h"

#include <optional>

namespace offloadpy {

/// The kinds have DLPack's codes.
struct DType {
  enum Kind : uint8_t { Int, UInt, Float, BFloat = 4, Complex, Bool } kind;
  uint8_t bits;

  /// Nothing if no function could take such a type.
  static std::optional<DType> get(unsigned kind, int64_t bits);
  /// From a format of the buffer protocol, without its byte order.
  static std::optional<DType> fromFormat(std::string_view format,
                                         int64_t bytes);

  bool operator==(DType other) const {
    return kind == other.kind && bits == other.bits;
  }
  bool isInteger() const { return kind == Int || kind == UInt; }
  int64_t getBytes() const { return bits / 8; }
  /// NumPy's name.
  std::string getName() const;
};

/// The type of a function's scalar, or of its memref's elements.
struct ElementType {
  /// Nothing if Python has no way to pass it.
  static std::optional<ElementType> parse(const MlirOffloadValue &value);

  bool accepts(DType other) const {
    return other == dtype ||
           (isSignless && other.isInteger() && other.bits == dtype.bits);
  }
  /// Whether it fills its bytes, as an array's element must.
  bool isWhole() const { return !dtype.isInteger() || width == dtype.bits; }

  /// Converts `scalar`, whose own type is `from`. Throws `BadArgument`.
  void store(nb::handle scalar, DType from, void *memory) const;
  nb::object load(const void *memory) const;

  DType dtype;
  /// The bits of an integer that count.
  unsigned width;
  bool isSignless;
};

} // namespace offloadpy

#endif // OFFLOAD_PYTHON_DTYPE_H
