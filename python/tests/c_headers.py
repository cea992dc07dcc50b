"""The C ABI as ctypes, read from its headers, so that a new function is tested with no new line."""

import ctypes
import re
from pathlib import Path

from support import ROOT

TEXT = "".join(path.read_text() for path in sorted((ROOT / "include/tercet/c").glob("*.h")))
TEXT = re.sub(r"/\*.*?\*/", "", TEXT, flags=re.DOTALL)

# The types that are followed by a list of their values.
ENUMS = set(re.findall(r"typedef int32_t (\w+);\s*enum", TEXT))

TYPES = {
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "int64_t": ctypes.c_int64,
    "uint64_t": ctypes.c_uint64,
    **dict.fromkeys(["int32_t", *re.findall(r"typedef int32_t (\w+);", TEXT)], ctypes.c_int32),
}


def declarations(text, separator):
    """Names and their types."""
    text = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"* \1", text)  # Pointers to functions.
    found = {}
    for each in filter(None, map(str.strip, text.split(separator))):
        if match := re.fullmatch(r"(.*?[\w*])\s+(\w+(?:, \w+)*)", each, re.DOTALL):
            found |= dict.fromkeys(match[2].split(", "), " ".join(match[1].split()))
    return found


def ctype_of(type_):
    return ctypes.c_void_p if "*" in type_ else TYPES[type_]


STRUCTS = {
    name: declarations(body, ";")
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", TEXT, re.DOTALL)
}
for name in sorted(STRUCTS, key=lambda name: "struct_size" in STRUCTS[name]):
    fields = [(field, ctype_of(type_)) for field, type_ in STRUCTS[name].items()]
    TYPES[name] = type(name, (ctypes.Structure,), {"_fields_": fields})

# Those that return a status, without the prefix.
FUNCTIONS = {
    name: declarations(parameters, ",")
    for name, parameters in re.findall(
        r"TERCET_API tercet_status\s+tercet_(\w+)\((.*?)\);", TEXT, re.DOTALL
    )
}

# The copy that the package has loaded.
LIBRARY = ctypes.CDLL(re.search(r"/.*/libtercet\.so.*", Path("/proc/self/maps").read_text())[0])
LIBRARY.tercet_last_error.restype = ctypes.c_char_p


def call(name, *arguments):
    """Gives the message of a failure, or None. A struct for a pointer is passed by its address."""
    function = getattr(LIBRARY, f"tercet_{name}")
    function.argtypes = [ctype_of(type_) for type_ in FUNCTIONS[name].values()]
    passed = [
        ctypes.byref(value)
        if wanted is ctypes.c_void_p and isinstance(value, ctypes.Structure)
        else value
        for value, wanted in zip(arguments, function.argtypes, strict=True)
    ]
    status = function(*passed)
    assert 0 <= status <= 5
    return LIBRARY.tercet_last_error().decode() if status else None
