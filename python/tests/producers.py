"""Stand-ins for array libraries. Each wraps a NumPy array, and claims to be on some device."""

import ctypes as c
import types

import numpy as np

CPU, CUDA, ROCM = 1, 2, 10
READ_ONLY, COPIED = 1, 2


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


Deleter = c.PYFUNCTYPE(None, c.c_void_p)


class Managed(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("manager", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]


Export = c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(c.c_void_p))
Import = c.PYFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(c.c_void_p))
GetStream = c.PYFUNCTYPE(c.c_int, c.c_int32, c.c_int32, c.POINTER(c.c_void_p))


class Legacy(c.Structure):
    _fields_ = [("tensor", Tensor), ("manager", c.c_void_p), ("deleter", Deleter)]


class ExchangeAPI(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("previous", c.c_void_p),
        ("allocate", c.c_void_p),
        ("export_managed", Export),
        ("import_managed", Import),
        ("export_borrowed", c.c_void_p),
        ("get_stream", GetStream),
    ]


new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)
open_capsule = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(
    ("PyCapsule_GetPointer", c.pythonapi)
)
USED = b"used_dltensor"


class Imported:
    """Owns a DLPack tensor, and shows it to NumPy."""

    def __init__(self, managed):
        self.delete, self.address = managed.deleter, c.addressof(managed)
        tensor = managed.tensor
        self.device, size = tuple(tensor.device), tensor.bits // 8
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data + tensor.byte_offset, False),
            # The bits of a bfloat16 come as an unsigned integer.
            "typestr": f"<{dict(enumerate('iuf.ucb'))[tensor.code]}{size}",
            "shape": tuple(tensor.shape[: tensor.ndim]),
            "strides": tuple(size * stride for stride in tensor.strides[: tensor.ndim]),
        }

    def __del__(self):
        self.delete(self.address)

    def wrap(self, library):
        return library(np.asarray(self), self.device)


def from_dlpack(producer, library=None):
    capsule = producer.__dlpack__(stream=1, max_version=(1, 0))
    imported = Imported(Legacy.from_address(open_capsule(capsule, b"dltensor")))
    c.pythonapi.PyCapsule_SetName(c.py_object(capsule), USED)
    assert imported.device == producer.__dlpack_device__()
    return imported.wrap(library or Plain)


class Plain:
    """Has `__dlpack__` alone. `waiting` lists the streams that were asked to wait for it."""

    def __init__(self, array, device=(CUDA, 0), flags=0):
        self.array, self.device, self.waiting, self.exports = array, device, [], 0
        longs = c.c_int64 * array.ndim
        tensor = Tensor(
            array.ctypes.data - 16,
            device,
            array.ndim,
            {"i": 0, "u": 1, "f": 2, "b": 6}[array.dtype.kind],
            8 * array.itemsize,
            1,
            longs(*array.shape),
            None
            if array.flags.c_contiguous
            else longs(*(s // array.itemsize for s in array.strides)),
            16,
        )
        self.managed = Managed((1, 0), None, Deleter(self.release), flags, tensor)

    def release(self, _):
        self.exports -= 1

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, max_version=None):
        self.waiting.append(stream)
        return new_capsule(c.addressof(self.managed), b"dltensor_versioned", None)


class Old(Plain):
    """From before DLPack 1.0."""

    def __dlpack__(self, *, stream=None):
        self.waiting.append(stream)
        return new_capsule(c.addressof(self.managed.tensor), b"dltensor", None)


def with_exchange_api(stream):
    """A new library that works on `stream`. `asked` lists the devices whose stream was asked."""

    def export(array, result):
        array.exports += 1
        result[0] = c.addressof(array.managed)
        return 0

    def take(managed, result):
        array = Imported(Managed.from_address(managed)).wrap(Array)
        c.pythonapi.Py_IncRef(c.py_object(array))
        result[0] = id(array)
        return 0

    def get_stream(kind, index, result):
        Array.asked.append((kind, index))
        result[0] = stream
        return 0

    class Array(Plain):
        asked = []
        older = ExchangeAPI(
            (1, 3), None, None, Export(export), Import(take), None, GetStream(get_stream)
        )
        newer = ExchangeAPI((2, 0), c.addressof(older))
        __dlpack_c_exchange_api__ = new_capsule(c.addressof(newer), b"dlpack_exchange_api", None)

    return Array


def like_cupy(stream):
    """A module to stand in `sys.modules` for CuPy."""

    def get_current_stream(index):
        Array.asked.append((CUDA, index))
        return types.SimpleNamespace(ptr=stream)

    class Array(Plain):
        asked = []

        def __init__(self, array, device=(CUDA, 0)):
            super().__init__(array, device)
            for name in ("dtype", "ndim", "size", "shape", "strides"):
                setattr(self, name, getattr(array, name))
            self._c_contiguous = array.flags.c_contiguous
            self.data = types.SimpleNamespace(ptr=array.ctypes.data, device_id=device[1])

    cuda = types.SimpleNamespace(get_current_stream=get_current_stream)
    Array.__array_namespace__ = lambda _: module
    module = types.SimpleNamespace(
        ndarray=Array, cuda=cuda, from_dlpack=lambda producer: from_dlpack(producer, Array)
    )
    return module
