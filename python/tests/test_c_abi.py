"""Each C function gets a call that works, and then that call with one thing wrong."""

import ctypes
import re

import pytest
from c_arguments import good_arguments, struct_name
from c_headers import ENUMS, FUNCTIONS, STRUCTS, call

# These need a queue of the caller's, or a scope, and have tests of their own.
LEFT_OUT = {"device_from_opencl_queue", "native_scope_end"}

MAY_BE_NULL = re.compile(
    r"clip (min|max)|\w+_backward grad_\w+|features_create (descriptors|origin)"
    r"|set_allocator allocator|sift_options_equal [ab]"
    r"|(stream_from_native|native_scope_begin) native\w*"
)
COUNT = re.compile(r"(\w+_)?count|ndim|size_length|num|n_rows|n_cols")
EXTENTS = re.compile(r"(input_)?shape|size|repetitions|before|after")

each_function = pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - LEFT_OUT))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def attempt(name, arguments):
    """The message of a failure, which must have written no output."""
    lists = [each for each in arguments.values() if isinstance(each, ctypes.Array)]
    before = [bytes(each) for each in lists]
    message = call(name, *arguments.values())
    if message is None:
        if name == "native_scope_begin":
            assert call("native_scope_end") is None
        if name == "set_allocator":
            assert call(name, arguments["device"], None) is None
    else:
        assert re.fullmatch(r"[\w.]+: \S.+", message, re.DOTALL)
        assert [bytes(each) for each in lists] == before, message
    return message


def spoilt(name, type_, value):
    """Wrong values for a parameter or a field, each with the text that its message must hold."""
    if type_ in ENUMS:
        return [(-2, "-2"), (99, "99")]
    if type_ in ("tercet_size2", "tercet_padding"):
        return [(type(value)(*[-3] * len(STRUCTS[type_])), "-3")]
    if type_ == "tercet_axes":
        return [(type(value)(None, 1), "null"), (type(value)(value.values, -3), "-3")]
    if type_ == "tercet_scalar":
        return [(type(value)(dtype=99), "99"), (type(value)(value.dtype, reserved=7), "7")]
    if name == "reserved":
        return [(7, "7")]
    if name == "struct_size":
        return [(size, str(size)) for size in (0, value - 4, value + 8)]
    if type_ in ("int32_t", "int64_t") and COUNT.fullmatch(name):
        return [(-3, "-3")]
    if type_ == "const int64_t*" and EXTENTS.fullmatch(name):
        return [(type(value)(1, 2, -3, -3), "-3")]
    return []


def faults(function):
    """A place, arguments that are wrong there, and what the message must hold."""
    for name, type_ in FUNCTIONS[function].items():
        good = good_arguments(function)[name]
        wrong = spoilt(name, type_, good)
        is_optional = type_ == "const tercet_device*" or re.fullmatch(r"const \w+_options\*", type_)
        if "*" in type_ and not is_optional and not MAY_BE_NULL.fullmatch(f"{function} {name}"):
            wrong.append((None, "null"))
        if type_.endswith("const*"):
            wrong.append((type(good)(), "null"))
        if function.endswith("_init") and name == "size":
            wrong = spoilt("struct_size", type_, good)
        for value, text in wrong:
            yield name, good_arguments(function) | {name: value}, text
        if struct_name(type_) and not function.endswith("_init"):
            yield from faults_in_fields(function, name, type_)


def faults_in_fields(function, name, type_):
    fields = STRUCTS[struct_name(type_)]
    for field in fields if type_.startswith("const") else ["struct_size"]:
        good = getattr(good_arguments(function)[name], field)
        for value, text in spoilt(field, fields[field], good):
            arguments = good_arguments(function)
            setattr(arguments[name], field, value)
            yield f"{name}.{field}", arguments, text


@each_function
def test_one_wrong_argument_gives_a_status_and_a_message(name):
    assert attempt(name, good_arguments(name)) is None
    messages = [(place, text, attempt(name, arguments)) for place, arguments, text in faults(name)]
    assert [each for each in messages if each[1] not in (each[2] or "")] == []
