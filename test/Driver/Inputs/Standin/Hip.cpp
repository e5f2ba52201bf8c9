//===- Hip.cpp - The stand-in as AMD's libamdhip64.so.6 -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Defines HIP's functions, as its own header declares them, on the same model.
// Each counts, fails and is logged as its twin in CUDA, and a test's own calls
// use those twins. STANDIN_ARCHS lists the devices; "gfx90a,gfx1100" by
// default.

#include "All.cpp"
#include "CodeObject.h"
#include "HipHeader.h"

constexpr unsigned localBytes = 64 << 10;

namespace {
struct Loaded {
  const char *image;
  CodeObject object;
};
} // namespace
static auto &loaded = *new std::map<const Module *, Loaded>();

static std::vector<std::string> getArchs() {
  std::vector<std::string> archs;
  for (const char *at = getSetting("STANDIN_ARCHS", "gfx90a,gfx1100"); *at;) {
    archs.emplace_back(at, std::strcspn(at, ","));
    at += archs.back().size();
    at += *at != 0;
  }
  return archs;
}

/// Any call starts HIP, and a thread begins on device 0.
template <typename Call>
static hipError_t run(Call call) {
  {
    Lock lock;
    if (int error = std::atoi(getSetting("STANDIN_INIT_ERROR", "0")))
      return hipError_t(error);
    std::vector<Context> &contexts = getDriver().contexts;
    if (contexts.empty())
      for (size_t i = 0; i < getArchs().size(); ++i)
        contexts.push_back({int(i), 0});
    if (contexts.empty())
      return hipErrorNoDevice;
    if (!currentContext)
      currentContext = &contexts[0];
  }
  return hipError_t(call());
}
#define AS(call) run([&] { return call; })
/// Runs a body as the function of CUDA's that is named.
#define ENTER(name, ...) run([&] { return enter(name, [&] __VA_ARGS__); })

static void *known(hipStream_t stream) {
  if (static_cast<void *>(stream) == CU_LEGACY_STREAM)
    die("HIP 6.0 has no such handle for the default stream");
  return stream;
}

template <typename T>
static void **out(T **handle) {
  return reinterpret_cast<void **>(handle);
}

const char *hipGetErrorString(hipError_t error) {
  const char *text = nullptr;
  cuGetErrorString(error, &text);
  return text;
}

hipError_t hipGetDeviceCount(int *count) { return AS(cuDeviceGetCount(count)); }

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
  return AS(cuDeviceGet(device, ordinal));
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute,
                                 int device) {
  switch (attribute) {
  case hipDeviceAttributeMaxPitch:
    return AS(cuDeviceGetAttribute(value, 11, device));
  case hipDeviceAttributeMemoryClockRate:
    return AS(cuDeviceGetAttribute(value, 36, device));
  case hipDeviceAttributeMemoryBusWidth:
    return AS(cuDeviceGetAttribute(value, 37, device));
  case hipDeviceAttributeMaxSharedMemoryPerBlock:
    return ENTER("cuDeviceGetAttribute", { *value = localBytes; });
  default:
    die("device attribute %d is not modelled", attribute);
  }
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  return ENTER("cuDeviceGetAttribute", {
    *properties = {};
    std::string name = getArchs()[getDevice(device).ordinal];
    std::strcpy(properties->gcnArchName, (name + ":sramecc+:xnack-").c_str());
  });
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
  return AS(cuDeviceTotalMem_v2(bytes, device));
}

hipError_t hipGetDevice(int *device) {
  return ENTER("cuCtxGetCurrent", { *device = currentContext->ordinal; });
}

hipError_t hipSetDevice(int device) {
  return ENTER("cuCtxSetCurrent", { currentContext = &getDevice(device); });
}

hipError_t hipDeviceSynchronize() { return AS(cuCtxSynchronize()); }

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  return AS(cuThreadExchangeStreamCaptureMode(reinterpret_cast<int *>(mode)));
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream,
                                      hipStreamCaptureStatus *status,
                                      unsigned long long *id, hipGraph_t *graph,
                                      const hipGraphNode_t **nodes,
                                      size_t *numNodes) {
  return AS(cuStreamGetCaptureInfo_v2(
      known(stream), reinterpret_cast<int *>(status),
      reinterpret_cast<uint64_t *>(id), out(graph),
      reinterpret_cast<const void **>(nodes), numNodes));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return AS(cuStreamCreate(out(stream), flags));
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return AS(cuStreamDestroy_v2(stream));
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return AS(cuStreamSynchronize(known(stream)));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event,
                              unsigned flags) {
  return AS(cuStreamWaitEvent(known(stream), event, flags));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  return AS(cuEventCreate(out(event), flags));
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return AS(cuEventDestroy_v2(event));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return AS(cuEventRecord(event, known(stream)));
}

hipError_t hipEventQuery(hipEvent_t event) { return AS(cuEventQuery(event)); }

hipError_t hipEventSynchronize(hipEvent_t event) {
  return AS(cuEventSynchronize(event));
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start,
                               hipEvent_t end) {
  return AS(cuEventElapsedTime(milliseconds, start, end));
}

hipError_t hipMalloc(void **memory, size_t bytes) {
  return AS(cuMemAlloc_v2(memory, bytes));
}

hipError_t hipFree(void *memory) { return AS(cuMemFree_v2(memory)); }

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags) {
  return AS(cuMemHostAlloc(memory, bytes, flags));
}

hipError_t hipHostFree(void *memory) { return AS(cuMemFreeHost(memory)); }

hipError_t hipDrvPointerGetAttributes(unsigned count,
                                      hipPointer_attribute *attributes,
                                      void **results, hipDeviceptr_t pointer) {
  return ENTER("cuPointerGetAttributes", {
    if (count != 1 || *attributes != HIP_POINTER_ATTRIBUTE_DEVICE_POINTER)
      die("pointer attribute %d is not modelled", *attributes);
    *static_cast<void **>(*results) =
        findAllocation(pointer) ? pointer : nullptr;
  });
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value,
                            size_t bytes, hipStream_t stream) {
  return AS(cuMemsetD8Async(to, value, bytes, known(stream)));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t bytes,
                              hipStream_t stream) {
  return AS(cuMemcpyHtoDAsync_v2(to, from, bytes, known(stream)));
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
  return AS(cuMemcpyDtoHAsync_v2(to, from, bytes, known(stream)));
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from,
                              size_t bytes, hipStream_t stream) {
  return AS(cuMemcpyDtoDAsync_v2(to, from, bytes, known(stream)));
}

hipError_t hipMemcpy2DAsync(void *to, size_t toPitch, const void *from,
                            size_t fromPitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  bool uploads = kind == hipMemcpyHostToDevice;
  if (!uploads && kind != hipMemcpyDeviceToHost)
    die("copies of kind %d are not modelled", kind);
  CuCopy2D copy{describe(uploads ? CuHostMemory : CuDeviceMemory, from),
                describe(uploads ? CuDeviceMemory : CuHostMemory, to), width,
                height};
  copy.from.pitch = fromPitch;
  copy.to.pitch = toPitch;
  return AS(cuMemcpy2DAsync_v2(&copy, known(stream)));
}

hipError_t hipModuleLoadData(hipModule_t *handle, const void *data) {
  return ENTER("cuModuleLoadData", {
    const auto *image = static_cast<const char *>(data);
    CodeObject object(image);
    require(object.version == 4 || object.version == 5, CuInvalidImage);
    require(object.metadata.fields["amdhsa.target"].text ==
                "amdgcn-amd-amdhsa--" + getArchs()[currentContext->ordinal],
            CuNoBinaryForGpu);
    Ref<Module> module(
        new Module{currentContext, {image, object.bytes}, /*isPtx=*/false});
    loaded.insert_or_assign(module.get(), Loaded{image, object});
    *out(handle) = getDriver().modules.add(module);
  });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return AS(cuModuleUnload(module));
}

/// Null if the module has no such kernel.
static Packed *findKernel(const Module &module, const std::string &name) {
  Loaded &found = loaded.at(&module);
  if (std::memcmp(found.image, module.image.data(), module.image.size()) != 0)
    die("HIP does not copy an image, and this one has changed");
  for (Packed &kernel : found.object.metadata.fields["amdhsa.kernels"].items)
    if (kernel.fields[".name"].text == name)
      return &kernel;
  return nullptr;
}

hipError_t hipModuleGetFunction(hipFunction_t *result, hipModule_t handle,
                                const char *name) {
  return ENTER("cuModuleGetFunction", {
    Ref<Module> module = getDriver().modules.get(handle);
    require(findKernel(*module, name), CuNotFound);
    void *&function = module->functions[name];
    if (!function)
      function = getDriver().functions.add(Ref<Function>(
          new Function{module,
                       strdup(name),
                       reinterpret_cast<void (*)(uint64_t *)>(findTwin(name)),
                       {},
                       localBytes}));
    *out(result) = function;
  });
}

/// HIP takes each parameter from the buffer where the metadata says that it is.
static bool fits(hipFunction_t handle, const CuLaunch &launch, void **extra) {
  Lock lock;
  Ref<Function> function = getDriver().functions.get(handle);
  auto &kernel = findKernel(*function->module, function->name)->fields;
  size_t bytes = 0;
  for (Packed &parameter : kernel[".args"].items) {
    if (parameter.fields[".value_kind"].text.rfind("hidden_", 0) == 0)
      continue;
    if (parameter.fields[".offset"].number != bytes ||
        parameter.fields[".size"].number != 8)
      die("a parameter of %s is not one word", function->name);
    bytes += 8;
  }
  if (bytes != *static_cast<size_t *>(extra[3]))
    die("%s takes %zu bytes of parameters", function->name, bytes);
  const unsigned *block = launch.block;
  return uint64_t(launch.grid[0]) * block[0] <= UINT32_MAX &&
         block[0] * block[1] * block[2] <=
             kernel[".max_flat_workgroup_size"].number &&
         launch.sharedBytes + kernel[".group_segment_fixed_size"].number <=
             localBytes;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX,
                                 unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY,
                                 unsigned blockZ, unsigned sharedBytes,
                                 hipStream_t stream, void **parameters,
                                 void **extra) {
  CuLaunch launch{{gridX, gridY, gridZ},
                  {blockX, blockY, blockZ},
                  sharedBytes,
                  known(stream),
                  nullptr,
                  0};
  if (parameters || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
      extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
      extra[4] != HIP_LAUNCH_PARAM_END || !fits(function, launch, extra))
    return hipErrorInvalidValue;
  void *keys[] = {extra[0], extra[1], extra[2], extra[3], nullptr};
  return AS(cuLaunchKernelEx(&launch, function, nullptr, keys));
}
