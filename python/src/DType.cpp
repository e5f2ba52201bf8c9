//===- DType.cpp - The types of scalars and elements ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DType.h"

#include <charconv>
#include <cmath>
#include <cstring>

using namespace offloadpy;

std::optional<DType> DType::get(unsigned kind, int64_t bits) {
  auto within = [&](int least, int most) -> std::optional<DType> {
    if (bits < least || bits > most || (bits & (bits - 1)))
      return std::nullopt;
    return DType{Kind(kind), uint8_t(bits)};
  };
  switch (kind) {
  case Int:
  case UInt:
    return within(8, 64);
  case Float:
    return within(16, 64);
  case BFloat:
    return within(16, 16);
  case Complex:
    return within(64, 128);
  case Bool:
    return within(8, 8);
  default:
    return std::nullopt;
  }
}

std::optional<DType> DType::fromFormat(std::string_view format, int64_t bytes) {
  if (format == "Zf" || format == "Zd")
    return get(Complex, 8 * bytes);
  auto isOneOf = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format[0]) != letters.npos;
  };
  if (isOneOf("fde"))
    return get(Float, 8 * bytes);
  if (isOneOf("bhilqn"))
    return get(Int, 8 * bytes);
  if (isOneOf("BHILQN"))
    return get(UInt, 8 * bytes);
  return isOneOf("?") ? get(Bool, 8 * bytes) : std::nullopt;
}

std::string DType::getName() const {
  constexpr const char *prefixes[] = {"int", "uint",   "float",
                                      "",    "bfloat", "complex"};
  return kind == Bool ? "bool" : prefixes[kind] + std::to_string(bits);
}

std::optional<ElementType> ElementType::parse(const MlirOffloadValue &value) {
  constexpr std::pair<std::string_view, DType::Kind> named[] = {
      {"i1", DType::Bool},
      {"index", DType::Int},
      {"f16", DType::Float},
      {"f32", DType::Float},
      {"f64", DType::Float},
      {"bf16", DType::BFloat},
      {"complex<f32>", DType::Complex},
      {"complex<f64>", DType::Complex}};
  std::string_view text = value.elementType;
  int64_t bits = 8 * value.elementBytes;
  for (auto [name, kind] : named)
    if (auto dtype = text == name ? DType::get(kind, bits) : std::nullopt)
      return ElementType{*dtype, dtype->bits, /*isSignless=*/false};

  size_t digits = text.find('i') + 1;
  std::string_view prefix = text.substr(0, digits);
  auto dtype = DType::get(prefix == "ui" ? DType::UInt : DType::Int, bits);
  unsigned width = 0;
  std::from_chars(text.data() + digits, text.data() + text.size(), width);
  if (!dtype || !width || (prefix != "i" && prefix != "si" && prefix != "ui"))
    return std::nullopt;
  return ElementType{*dtype, width, prefix == "i"};
}

template <typename T>
static void put(void *memory, T value) {
  std::memcpy(memory, &value, sizeof value);
}

template <typename T>
static T take(const void *memory) {
  T value;
  std::memcpy(&value, memory, sizeof value);
  return value;
}

/// Rounds once, to the nearest; going through a float would round twice.
static uint16_t toBFloat(double value) {
  if (std::isnan(value))
    return 0x7fc0;
  int exponent = 0;
  std::frexp(value, &exponent);
  int last = std::max(exponent, -125) - 8;
  auto rounded =
      float(std::ldexp(std::nearbyint(std::ldexp(value, -last)), last));
  return take<uint32_t>(&rounded) >> 16;
}

static void storeHalf(double value, void *memory) {
  constexpr double overflows = 65520;
  if (std::abs(value) >= overflows)
    value *= INFINITY;
  PyFloat_Pack2(value, static_cast<char *>(memory), /*le=*/1);
}

static __int128 toInteger(nb::handle scalar, DType from) {
  if (from.kind == DType::Bool)
    return PyObject_IsTrue(scalar.ptr());
  nb::object integer = checked(PyNumber_Index(scalar.ptr()));
  if (from.kind == DType::UInt)
    return PyLong_AsUnsignedLongLong(integer.ptr());
  return PyLong_AsLongLong(integer.ptr());
}

void ElementType::store(nb::handle scalar, DType from, void *memory) const {
  auto require = [&](bool holds, const char *what) {
    if (!holds)
      throw BadArgument{BadArgument::Type, std::string("must be ") + what +
                                               ", not " +
                                               Py_TYPE(scalar.ptr())->tp_name};
  };
  if (dtype.kind == DType::Bool) {
    require(from.kind == DType::Bool, "a bool");
    put(memory, bool(toInteger(scalar, from)));
  } else if (dtype.isInteger()) {
    require(from.isInteger() || from.kind == DType::Bool, "an integer");
    __int128 value = toInteger(scalar, from), half = __int128(1) << (width - 1);
    bool isUnsigned = dtype.kind == DType::UInt;
    if (value < (isUnsigned ? 0 : -half) ||
        value >= (isUnsigned || isSignless ? 2 * half : half))
      throw BadArgument{BadArgument::Value,
                        "is " + std::string(nb::str(scalar).c_str()) +
                            ", which does not fit in " +
                            (isUnsigned ? "uint" : "int") +
                            std::to_string(width)};
    put(memory, uint64_t(value & (2 * half - 1)));
  } else if (dtype.kind == DType::Complex) {
    Py_complex value = PyComplex_AsCComplex(scalar.ptr());
    float narrow[] = {float(value.real), float(value.imag)};
    if (dtype.bits == 64)
      std::memcpy(memory, narrow, sizeof narrow);
    else
      put(memory, value);
  } else {
    require(from.kind != DType::Complex, "a real number");
    double value = PyFloat_AsDouble(scalar.ptr());
    if (dtype.bits == 64)
      put(memory, value);
    else if (dtype.bits == 32)
      put(memory, float(value));
    else if (dtype.kind == DType::BFloat)
      put(memory, toBFloat(value));
    else
      storeHalf(value, memory);
  }
  if (PyErr_Occurred())
    throw nb::python_error();
}

nb::object ElementType::load(const void *memory) const {
  const auto *bytes = static_cast<const char *>(memory);
  auto loadReal = [&](int bits, int index) -> double {
    if (bits == 16)
      return PyFloat_Unpack2(bytes, /*le=*/1);
    return bits == 32 ? take<float>(bytes + 4 * index)
                      : take<double>(bytes + 8 * index);
  };
  auto word = take<uint64_t>(memory);
  unsigned spare = 64 - std::min(width, 64u);
  switch (dtype.kind) {
  case DType::Bool:
    return nb::bool_(word & 1);
  case DType::Int:
    return nb::int_(int64_t(word << spare) >> spare);
  case DType::UInt:
    return nb::int_(word << spare >> spare);
  case DType::BFloat:
    word <<= 16;
    return nb::float_(take<float>(&word));
  case DType::Float:
    return nb::float_(loadReal(dtype.bits, 0));
  default:
    return checked(PyComplex_FromDoubles(loadReal(dtype.bits / 2, 0),
                                         loadReal(dtype.bits / 2, 1)));
  }
}
