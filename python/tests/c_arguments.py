"""Arguments that each C function accepts. Handles are left to the end of the process."""

import ctypes
import re

import numpy as np
from c_headers import FUNCTIONS, STRUCTS, TYPES, call
from support import PHOTO, ROOT

import tercet as tc

FEATURES = bytes(ROOT / "python/tests/features_version_1.npz")
ARCHIVE = bytes(ROOT / "test/io/saved_by_0.1.npz")
Allocate = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p)
REFUSE = Allocate(lambda *_: None)
MEMORY = np.zeros(32, "float32")


def made_by(name, *arguments):
    outputs = pointers()
    assert call(name, *arguments, outputs) is None
    return outputs[0]


def pointers(*values):
    return (ctypes.c_void_p * 8)(*values)


def integers(*values):
    return (ctypes.c_int64 * 8)(*values)


def ones(*shape, dtype="float32"):
    code = getattr(tc, dtype)._tercet_code
    return made_by("ones", integers(*shape), len(shape), code, made_by("device_find", b"cpu"))


def image(dtype="float32"):
    return ones(1, 2, 4, 4, dtype=dtype)


def pooled(dtype="float32"):
    return ones(1, 2, 2, 2, dtype=dtype)


def scalar(value):
    return TYPES["tercet_scalar"](dtype=tc.int64._tercet_code, integer=value)


def axes(*values):
    kept = integers(*values)
    result = TYPES["tercet_axes"](ctypes.addressof(kept), len(values))
    result.kept = kept
    return result


def struct(name):
    value = TYPES[name]()
    value.struct_size = ctypes.sizeof(value)
    if (init := f"{name.removeprefix('tercet_')}_init") in FUNCTIONS:
        assert call(init, value, ctypes.sizeof(value)) is None
    if name == "tercet_allocator":
        value.allocate = value.deallocate = ctypes.cast(REFUSE, ctypes.c_void_p)
    return value


def struct_name(type_):
    """That of a struct which starts with its size, if the type points to one."""
    name = type_.removeprefix("const ").removesuffix("*")
    return name if "struct_size" in STRUCTS.get(name, ()) else None


# The first pattern that matches "function parameter" gives the value.
BY_NAME = {
    r"set_default_device device": lambda: None,
    r"(bitwise_\w+) x\d?": lambda: image("int32"),
    r"logical_\w+ x\d?|where condition": lambda: image("bool"),
    r"(imag|real|conj) x": lambda: image("complex64"),
    r"(cumulative_\w+|take|searchsorted) x1?": lambda: ones(4),
    r"(take|features_take) (indices|rows)": lambda: ones(0, dtype="int64"),
    r"take_along_axis indices": lambda: image("int64"),
    r"repeat repeats": lambda: ones(dtype="int64"),
    r"tensordot x2": lambda: ones(4, 4),
    r"meshgrid arrays": lambda: pointers(ones(3)),
    r"wrap patches": lambda: ones(1, 1, 4),
    r"fold columns": lambda: ones(1, 4, 1),
    r"conv2d weight": pooled,
    r"affine_grid_backward grad|\w+ grid": lambda: ones(1, 2, 2, 2),
    r"\w+ grad|max_unpool2d values": pooled,
    r"(\w+_backward|max_unpool2d) (indices|argmax)": lambda: pooled("int32"),
    r"\w+ rois": lambda: ones(1, 5),
    r"nms boxes": lambda: ones(1, 4),
    r"nms scores|features_create (scale|angle|response)": lambda: ones(1),
    r"features_create xy|find_homography points_.": lambda: ones(1, 2),
    r"(features_create|match) descriptors.*": lambda: ones(1, 128, dtype="uint8"),
    r"\w+ theta": lambda: ones(1, 2, 3),
    r"warp_perspective homography": lambda: ones(3, 3),
    r"\w+ image": lambda: ones(3, 4, 4, dtype="uint8"),
    r"copy_into destination|(set_item|native_handle|to_dlpack\w*) x": lambda: pointers(image()),
    r"(concat|stack|eval|broadcast_arrays|save_all) arrays": lambda: pointers(image()),
    r"write_colmap_matches pairs": lambda: pointers(ones(1, 2, dtype="int32")),
    r"\w+ names(_a)?": lambda: (ctypes.c_char_p * 1)(b"a"),
    r"\w+ names_b": lambda: (ctypes.c_char_p * 1)(b"b"),
    r"device_find id": lambda: b"cpu",
    r"read_image path": lambda: bytes(PHOTO),
    r"load path": lambda: bytes(ROOT / "test/io/numpy/float32.npy"),
    r"load_all path": lambda: ARCHIVE,
    r"load_features path": lambda: FEATURES,
    r"write_image path": lambda: b"written.png",
    r"\w+ path": lambda: b"written",
    r"\w+ data|from_pointer memory": lambda: MEMORY.ctypes.data,
    r"\w+ bytes": lambda: MEMORY.nbytes,
    r"(stream_from_native|native_scope_begin) native\w*": lambda: None,
    r"permute_dims axes": lambda: integers(3, 2, 1, 0),
    r"\w+ (input_)?shape|(affine_grid|spatial_transformer) size": lambda: integers(1, 2, 4, 4),
    r"\w+ (ndim|size_length)": lambda: 4,
    r"\w+ subscripts": lambda: TYPES["tercet_subscript"](),
    r"set_item value": lambda: ones(),
    r"result_type dtypes": lambda: (ctypes.c_int32 * 1)(1),
    r"result_type scalars": lambda: scalar(1),
    r"iinfo dtype": lambda: tc.int8._tercet_code,
    r"random_integers high": lambda: scalar(5),
    r"(expand_dims|flip|roll|squeeze) axis": lambda: axes(0),
    r"\w+ (axis|position)|device_from_dlpack id|random_uniform low": lambda: 0,
    r"from_dlpack tensor": lambda: made_by("to_dlpack", pointers(image()), None),
    r"from_dlpack_legacy tensor": lambda: made_by("to_dlpack_legacy", pointers(image()), None),
}

BY_TYPE = {
    "const tercet_array*": image,
    "const tercet_device*": lambda: made_by("device_find", b"cpu"),
    "const tercet_stream*": lambda: made_by("current_stream", made_by("device_find", b"cpu")),
    "const tercet_features*": lambda: made_by("load_features", FEATURES, None),
    "const tercet_named_arrays*": lambda: made_by("load_all", ARCHIVE, None),
    "const int64_t*": lambda: integers(1, 1, 1, 1),
    "tercet_axes": lambda: axes(0),
    "tercet_dtype": lambda: tc.float32._tercet_code,
    "tercet_scalar": lambda: scalar(1),
    "tercet_size2": lambda: TYPES["tercet_size2"](2, 2),
}


def good_value(function, parameter):
    types = FUNCTIONS[function]
    type_ = types[parameter]
    if name := struct_name(type_):
        return struct(name)
    if function.endswith("_init"):
        return ctypes.sizeof(TYPES[struct_name(next(iter(types.values())))])
    for pattern, make in BY_NAME.items():
        if re.fullmatch(pattern, f"{function} {parameter}"):
            return make()
    if type_ in BY_TYPE:
        return BY_TYPE[type_]()
    return pointers() if "*" in type_ else 1


def good_arguments(function):
    return {parameter: good_value(function, parameter) for parameter in FUNCTIONS[function]}
