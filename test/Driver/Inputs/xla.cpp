//===- xla.cpp - Calls a handler as XLA does on a GPU ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "XlaFfi.h"

#include <cstring>
#include <string>

using namespace offloadpy::xla;

struct offloadpy::xla::Context {
  void *stream;
  int32_t device;
};

struct offloadpy::xla::Error {
  std::string message;
};

/// The call has one operand and one result, both of `size` elements. Gives the
/// message of any error.
extern "C" const char *callHandler(Error *(*handler)(CallFrame *),
                                   const char *callee, const char *numbers,
                                   size_t numberBytes, void *operand,
                                   void *result, int64_t size, void *stream,
                                   int32_t device) {
  Api api{};
  api.createError = [](ErrorRequest *request) {
    static Error last;
    last.message = request->message;
    return &last;
  };
  api.getStream = [](Query<void *> *query) -> Error * {
    query->answer = query->context->stream;
    return nullptr;
  };
  api.getDevice = [](Query<int32_t> *query) -> Error * {
    query->answer = query->context->device;
    return nullptr;
  };

  Buffer in{{}, 0, operand, 1, &size}, out{{}, 0, result, 1, &size};
  Bytes first{"callee", 6}, second{"numbers", 7}, *names[] = {&first, &second};
  Bytes name{callee, std::strlen(callee)}, packed{numbers, numberBytes};
  ItemKind kinds[] = {BufferKind, StringKind, StringKind};
  void *items[] = {&in, &out, &name, &packed};
  Context context{stream, device};
  CallFrame frame{{},
                  &api,
                  &context,
                  Execute,
                  {{}, 1, kinds, items},
                  {{}, 1, kinds, items + 1},
                  {{}, 2, kinds + 1, names, items + 2}};
  Error *error = handler(&frame);
  return error ? error->message.c_str() : nullptr;
}
