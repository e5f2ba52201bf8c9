//===- xla_abi.cpp - Our declarations of XLA's FFI, against its own -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// test_jax.py compiles this with jaxlib's headers.

#include "../src/XlaFfi.h"

#include "xla/ffi/api/c_api.h"

using namespace offloadpy::xla;

#define FIELD(Ours, ours, Theirs, theirs)                                      \
  static_assert(offsetof(Ours, ours) == offsetof(XLA_FFI_##Theirs, theirs) &&  \
                sizeof(Ours::ours) == sizeof(XLA_FFI_##Theirs::theirs))
#define VALUE(ours, theirs) static_assert(int(ours) == int(XLA_FFI_##theirs))

VALUE(majorVersion, API_MAJOR);
static_assert(minorVersion <= XLA_FFI_API_MINOR);
VALUE(InvalidArgument, Error_Code_INVALID_ARGUMENT);
VALUE(NotFound, Error_Code_NOT_FOUND);
VALUE(ResourceExhausted, Error_Code_RESOURCE_EXHAUSTED);
VALUE(Internal, Error_Code_INTERNAL);
VALUE(MetadataKind, Extension_Metadata);
VALUE(Execute, ExecutionStage_EXECUTE);
VALUE(BufferKind, ArgType_BUFFER);
VALUE(BufferKind, RetType_BUFFER);
VALUE(StringKind, AttrType_STRING);
static_assert(sizeof(ItemKind) == sizeof(XLA_FFI_AttrType));
VALUE(versionSize, Api_Version_STRUCT_SIZE);
VALUE(errorRequestSize, Error_Create_Args_STRUCT_SIZE);
VALUE(Query<void *>::structSize, Stream_Get_Args_STRUCT_SIZE);
VALUE(Query<int32_t>::structSize, DeviceOrdinal_Get_Args_STRUCT_SIZE);

// Its own name differs between versions.
using XLA_FFI_AnyExtension =
    decltype(XLA_FFI_Metadata_Extension::extension_base);
FIELD(Extension, kind, AnyExtension, type);
FIELD(Header, structSize, CallFrame, struct_size);
FIELD(Header, extensions, CallFrame, extension_start);
FIELD(Version, major, Api_Version, major_version);
FIELD(Version, minor, Api_Version, minor_version);
FIELD(Metadata, version, Metadata, api_version);
FIELD(Metadata, traits, Metadata, traits);
FIELD(MetadataExtension, metadata, Metadata_Extension, metadata);
FIELD(Buffer, data, Buffer, data);
FIELD(Buffer, rank, Buffer, rank);
FIELD(Buffer, sizes, Buffer, dims);
FIELD(Bytes, data, ByteSpan, ptr);
FIELD(Bytes, size, ByteSpan, len);
FIELD(Buffers, size, Args, size);
FIELD(Buffers, kinds, Args, types);
FIELD(Buffers, items, Args, args);
FIELD(Buffers, size, Rets, size);
FIELD(Buffers, kinds, Rets, types);
FIELD(Buffers, items, Rets, rets);
FIELD(Attributes, size, Attrs, size);
FIELD(Attributes, kinds, Attrs, types);
FIELD(Attributes, names, Attrs, names);
FIELD(Attributes, items, Attrs, attrs);
FIELD(ErrorRequest, message, Error_Create_Args, message);
FIELD(ErrorRequest, code, Error_Create_Args, errc);
FIELD(Query<void *>, context, Stream_Get_Args, ctx);
FIELD(Query<void *>, answer, Stream_Get_Args, stream);
FIELD(Query<int32_t>, context, DeviceOrdinal_Get_Args, ctx);
FIELD(Query<int32_t>, answer, DeviceOrdinal_Get_Args, device_ordinal);
FIELD(Api, createError, Api, XLA_FFI_Error_Create);
FIELD(Api, getStream, Api, XLA_FFI_Stream_Get);
FIELD(Api, getDevice, Api, XLA_FFI_DeviceOrdinal_Get);
FIELD(CallFrame, api, CallFrame, api);
FIELD(CallFrame, context, CallFrame, ctx);
FIELD(CallFrame, stage, CallFrame, stage);
FIELD(CallFrame, operands, CallFrame, args);
FIELD(CallFrame, results, CallFrame, rets);
FIELD(CallFrame, attributes, CallFrame, attrs);
