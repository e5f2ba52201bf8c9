//===- Arguments.h - Looking at a call's arguments --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_PYTHON_ARGUMENTS_H
#define OFFLOAD_PYTHON_ARGUMENTS_H

#include "DLPack.h"
#include "DType.h"

#include <memory_resource>
#include <vector>

namespace offloadpy {

/// MLIR's memref descriptor, which `rank` sizes and `rank` strides follow.
struct Descriptor {
  char *allocated, *aligned;
  int64_t offset;

  int64_t *getSizes() { return reinterpret_cast<int64_t *>(this + 1); }
  int64_t *getStrides(int64_t rank) { return getSizes() + rank; }
  static size_t getBytes(int64_t rank) {
    return sizeof(Descriptor) + 2 * rank * sizeof(int64_t);
  }
};

/// How the objects of one Python type give their data.
struct Route;

/// How a library makes an array of a DLPack tensor.
struct Importer {
  /// Its exchange API, or else a function of a capsule and a device.
  const dlpack::ExchangeAPI *exchange = nullptr;
  nb::handle function;
  /// Whether the library works on the stream that it tells us of.
  bool hasStream = false;
};

/// A scalar, or an array whose memory it keeps in place.
struct Argument {
  Argument() { view.obj = nullptr; }
  Argument(const Argument &) = delete;
  ~Argument();

  bool isContiguous() const;
  /// Whether neighbours in the last dimension are adjacent in memory.
  bool hasUnitStride() const;
  bool isEmpty() const;
  /// The size of the last dimension if it is small, and otherwise 0.
  unsigned getWidth() const;
  /// Equal for two arguments exactly if `describe` is.
  uint64_t getKey() const;
  /// An `ArgumentType`.
  nb::object describe() const;

  /// That of its library. Throws `BadArgument` if there is none.
  Importer getImporter() const;

  /// Tells its library, if that keeps count, that it is about to change.
  void noteWrite() const;

  void setDenseStrides();
  /// The size of that dimension must be set.
  void setByteStride(int dimension, int64_t bytes);
  [[noreturn]] void refuseDType() const;
  [[noreturn]] void refuseWrite() const;

  nb::handle object;
  DType dtype = {};
  /// -1 for a scalar.
  int rank = -1;
  /// -1 for the host.
  int device = -1;
  /// DLPack's type for that device.
  int deviceType = dlpack::Cuda;
  /// The first argument that is the very same array, or -1.
  int twin = -1;
  bool isWeak = false, isReadOnly = false;
  Descriptor *descriptor = nullptr;
  const Route *route = nullptr;
  /// The one that `__cuda_array_interface__` names, if it does.
  void *stream = nullptr;

  // One of these holds an array.
  Py_buffer view;
  nb::object capsule;
  dlpack::ManagedTensor *managed = nullptr;
};

/// The arguments of one call. A call of ordinary size stays off the heap.
class Arguments {
public:
  /// `getSubject(i)` names an argument in an error.
  template <typename GetSubject>
  Arguments(PyObject *const *objects, size_t count, GetSubject &&getSubject)
      : arena(storage, sizeof storage), all(count, &arena) {
    for (size_t i = 0; i < count; ++i) {
      try {
        inspect(objects[i], all[i]);
      } catch (const BadArgument &bad) {
        bad.raise(getSubject(i));
      }
    }
  }

  /// Whether an object is meant as a number or an array.
  static bool isLeaf(nb::handle object);

  /// Fills in each `twin`.
  void findTwins();
  /// A tuple of `ArgumentType`.
  nb::tuple describe();

  size_t size() const { return all.size(); }
  Argument &operator[](size_t index) { return all[index]; }
  auto begin() { return all.begin(); }
  auto end() { return all.end(); }

  /// Uninitialised room that lasts as long as the arguments.
  template <typename T>
  T *allocate(size_t count) {
    return static_cast<T *>(arena.allocate(count * sizeof(T) + 1, 16));
  }

  /// Orders the call after the work that the device arrays' libraries have
  /// queued, and returns its stream. If their later work would not follow the
  /// call's, there is none: the call takes the default one, and must wait.
  std::optional<void *> joinStreams();

  /// The runtime's name for `device`.
  std::string getDeviceName() const;

  /// The device of the arrays that are not on the host, or -1.
  int device = -1, deviceType = 0;

private:
  void inspect(nb::handle object, Argument &argument);
  void inspectArray(Argument &argument);
  bool readBuffer(Argument &argument);
  void readCuPy(Argument &argument);
  void readInterface(Argument &argument);
  void readCapsule(Argument &argument);
  void readManaged(Argument &argument, const dlpack::ManagedTensor &managed);
  void readTensor(Argument &argument, const dlpack::Tensor &tensor);
  void startDescriptor(Argument &argument, void *data, int64_t rank);

  alignas(16) char storage[6144];
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::vector<Argument> all;
};

/// The runtime's name for a device of one of DLPack's types.
std::string nameDevice(int type, int index);

/// Whether it has `__cuda_array_interface__`.
bool hasArrayInterface(nb::handle object);
/// Makes the default stream follow the work on such an array.
void waitForInterface(const Argument &argument);

/// `getStream` is `cupy.cuda.get_current_stream`.
void *getCuPyStream(nb::handle getStream, int device);

} // namespace offloadpy

#endif // OFFLOAD_PYTHON_ARGUMENTS_H
