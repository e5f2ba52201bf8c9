//===- XlaFfi.h - The parts of XLA's C FFI that we use ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// python/tests/xla_abi.cpp compares these with the header that jaxlib ships.

#ifndef OFFLOAD_PYTHON_XLAFFI_H
#define OFFLOAD_PYTHON_XLAFFI_H

#include <cstddef>
#include <cstdint>

namespace offloadpy::xla {

constexpr int majorVersion = 0, minorVersion = 3;

struct Context;
struct Error;

enum ErrorCode {
  InvalidArgument = 3,
  NotFound = 5,
  ResourceExhausted = 8,
  Internal = 13
};
enum ExtensionKind { MetadataKind = 1 };
enum Stage { Execute = 3 };
enum ItemKind { BufferKind = 1, StringKind = 4 };

struct Extension {
  size_t structSize;
  ExtensionKind kind;
  Extension *next;
};

/// How most structs start. `structSize` ends with the last field, unpadded.
struct Header {
  size_t structSize;
  Extension *extensions;
};

struct Version {
  Header header;
  int major, minor;
};

struct Metadata {
  size_t structSize;
  Version version;
  uint32_t traits;
};

/// A frame with this asks about the handler, and calls nothing.
struct MetadataExtension {
  Extension base;
  Metadata *metadata;
};

struct Buffer {
  Header header;
  int elementType;
  void *data;
  int64_t rank;
  int64_t *sizes;
};

struct Bytes {
  const char *data;
  size_t size;
};

struct Buffers {
  Header header;
  int64_t size;
  ItemKind *kinds;
  void **items;
};

/// In the order of their names.
struct Attributes {
  Header header;
  int64_t size;
  ItemKind *kinds;
  Bytes **names;
  void **items;
};

struct ErrorRequest {
  Header header;
  const char *message;
  ErrorCode code;
};

template <typename T>
struct Query {
  Header header;
  Context *context;
  T answer;

  static constexpr size_t structSize =
      sizeof(Header) + sizeof(void *) + sizeof(T);
};

struct Api {
  Header header;
  Version version;
  const void *internal;
  Error *(*createError)(ErrorRequest *);
  void *unused[3];
  Error *(*getStream)(Query<void *> *);
  void *alsoUnused[12];
  Error *(*getDevice)(Query<int32_t> *);
};

struct CallFrame {
  Header header;
  const Api *api;
  Context *context;
  Stage stage;
  Buffers operands, results;
  Attributes attributes;
};

constexpr size_t versionSize = sizeof(Version);
constexpr size_t errorRequestSize =
    offsetof(ErrorRequest, code) + sizeof(ErrorCode);

} // namespace offloadpy::xla

#endif // OFFLOAD_PYTHON_XLAFFI_H
