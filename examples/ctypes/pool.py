"""Pools a small image through the C ABI, with nothing but Python's standard library.

Run it as `python3 pool.py`, with libtercet.so.0 where the dynamic loader finds it.
"""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import POINTER, byref, c_char_p, c_float, c_int32, c_int64, c_size_t, c_void_p, sizeof

OK = 0
FLOAT32 = 11


class Size2(ctypes.Structure):
    _fields_ = (("height", c_int64), ("width", c_int64))


class MaxPoolOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("stride", Size2),
        ("padding", c_int64 * 4),
        ("dilation", Size2),
        ("ceil_mode", c_int32),
        ("index_dtype", c_int32),
    )


class TercetError(Exception):
    """A failure in the library, with its message."""


library = ctypes.CDLL("libtercet.so.0")
library.tercet_last_error.restype = c_char_p
library.tercet_array_release.argtypes = (c_void_p,)
library.tercet_array_release.restype = None


def declare(name: str, *parameters: type) -> Callable[..., None]:
    """Wraps a function that returns a status, so that a failure raises."""
    function = ctypes.CFUNCTYPE(c_int32, *parameters)((f"tercet_{name}", library))

    def call(*arguments: object) -> None:
        if function(*arguments) != OK:
            raise TercetError(library.tercet_last_error().decode(errors="replace"))

    return call


Result = POINTER(c_void_p)
asarray = declare(
    "asarray", c_void_p, c_size_t, POINTER(c_int64), c_int32, c_int32, c_void_p, Result
)
max_pool_options_init = declare("max_pool_options_init", POINTER(MaxPoolOptions), c_size_t)
max_pool2d = declare("max_pool2d", c_void_p, Size2, POINTER(MaxPoolOptions), Result)
to_host = declare("to_host", c_void_p, c_void_p, c_size_t)


def main() -> None:
    with ExitStack() as cleanup:
        pixels = (c_float * 12)(3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8)
        image = c_void_p()
        asarray(pixels, sizeof(pixels), (c_int64 * 2)(3, 4), 2, FLOAT32, None, byref(image))
        cleanup.callback(library.tercet_array_release, image)

        options = MaxPoolOptions()
        max_pool_options_init(byref(options), sizeof(options))
        options.stride = Size2(1, 1)
        pooled = c_void_p()
        max_pool2d(image, Size2(2, 2), byref(options), byref(pooled))
        cleanup.callback(library.tercet_array_release, pooled)

        maxima = (c_float * 3 * 2)()
        to_host(pooled, maxima, sizeof(maxima))
        for row in maxima:
            print(*(f"{value:g}" for value in row))

        try:
            max_pool2d(image, Size2(5, 5), None, byref(c_void_p()))
        except TercetError as error:
            print(error)


if __name__ == "__main__":
    main()
