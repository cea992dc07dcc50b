"""NumPy's protocols. This is imported when first needed, since NumPy loads slowly.

NumPy's ufuncs and the functions listed here run in Tercet when given a Tercet array, which is what
Dask asks of a chunk. Any other call runs in NumPy, on read-only copies.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

import tercet as tc
from tercet import _elementwise
from tercet._array import Array, as_operand
from tercet._dtypes import BY_NAME
from tercet._numpy import to_dtype

_RENAMED_UFUNCS = {
    "absolute": "abs",
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "conjugate": "conj",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
    "rint": "round",
}


def _like(make: Callable[..., Array]) -> Callable[..., Array]:
    def twin(a: Array, dtype: Any = None, order: str = "K", *, shape: Any = None) -> Array:
        return make(a.shape if shape is None else shape, dtype=dtype or a.dtype, device=a.device)

    return twin


def _full_like(
    a: Array, fill_value: Any, dtype: Any = None, order: str = "K", *, shape: Any = None
) -> Array:
    shape = a.shape if shape is None else shape
    return tc.full(shape, fill_value, dtype=dtype or a.dtype, device=a.device)


def _reduction(reduce: Callable[..., Array]) -> Callable[..., Array]:
    return lambda a, axis=None, *, keepdims=False: reduce(a, axis=axis, keepdims=keepdims)


def _sum(reduce: Callable[..., Array]) -> Callable[..., Array]:
    return lambda a, axis=None, dtype=None, *, keepdims=False: reduce(
        a, axis=axis, dtype=dtype, keepdims=keepdims
    )


def _transpose(a: Array, axes: Any = None) -> Array:
    return tc.permute_dims(a, range(a.ndim)[::-1] if axes is None else axes)


def _clip(a: Array, a_min: Any, a_max: Any) -> Any:
    # Unlike tercet.clip, NumPy's promotes.
    dtype = tc.result_type(a, *(limit for limit in (a_min, a_max) if limit is not None))
    if dtype.kind in "bc":
        return NotImplemented
    return tc.clip(a.astype(dtype, copy=False), a_min, a_max)


# Each takes those of NumPy's parameters that Tercet can honour.
_TWINS: dict[Any, Callable[..., Any]] = {
    np.empty_like: _like(tc.empty),
    np.zeros_like: _like(tc.zeros),
    np.ones_like: _like(tc.ones),
    np.full_like: _full_like,
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.concatenate: lambda arrays, axis=0: tc.concat(arrays, axis=axis),
    np.stack: lambda arrays, axis=0: tc.stack(arrays, axis=axis),
    np.reshape: lambda a, shape: tc.reshape(a, shape),
    np.transpose: _transpose,
    np.broadcast_to: lambda array, shape: tc.broadcast_to(array, shape),
    np.where: lambda condition, x, y: tc.where(condition, x, y),
    np.take: lambda a, indices, axis=None: tc.take(a, indices, axis=axis),
    np.clip: _clip,
    np.sum: _sum(tc.sum),
    np.prod: _sum(tc.prod),
    np.mean: _reduction(tc.mean),
    np.min: _reduction(tc.min),
    np.max: _reduction(tc.max),
    np.any: _reduction(tc.any),
    np.all: _reduction(tc.all),
}


def _map(convert: Callable[[Any], Any], value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_map(convert, each) for each in value)
    if type(value) is dict:
        return {name: _map(convert, each) for name, each in value.items()}
    return convert(value)


def _is_array(value: Any) -> bool:
    is_numpys = isinstance(value, np.ndarray | np.generic)
    return value.dtype.name in BY_NAME if is_numpys else isinstance(value, Array)


def _is_operand(value: Any) -> bool:
    return isinstance(value, int | float | complex) or _is_array(value)


def _is_limit(value: Any) -> bool:
    return value is None or _is_operand(value)


# The twins' parameters that hold data, and what Tercet takes for each. NumPy takes much more.
_ARRAYS: dict[str, Callable[[Any], bool]] = {
    "a": _is_array,
    "array": _is_array,
    "arrays": lambda value: type(value) in (list, tuple) and all(map(_is_array, value)),
    "condition": lambda value: _is_array(value) and value.dtype.kind == "b",
    "indices": lambda value: _is_array(value) and value.dtype.kind in "iu" and value.ndim == 1,
}
_OPERANDS: dict[str, Callable[[Any], bool]] = {
    "x": _is_operand,
    "y": _is_operand,
    "a_min": _is_limit,
    "a_max": _is_limit,
    "fill_value": lambda value: _is_operand(value) and getattr(value, "ndim", 0) == 0,
}


def _in_tercet(x: Array, arguments: Any, *, are_operands: bool) -> Any:
    def convert(value: Any) -> Any:
        if not isinstance(value, np.ndarray | np.generic):
            return value
        return as_operand(x, value) if are_operands else tc.asarray(value, device=x.device)

    return _map(convert, arguments)


def _in_numpy(arguments: Any) -> Any:
    def convert(value: Any) -> Any:
        if not isinstance(value, Array):
            return value
        copy = value.numpy()
        copy.flags.writeable = False  # A write to the copy would be lost without a word.
        return copy

    return _map(convert, arguments)


def _is_foreign(kind: type) -> bool:
    """Whether it is a third library's array, which then has the say."""
    return hasattr(kind, "__array_ufunc__") and not issubclass(kind, Array | np.ndarray)


def _casts_suffice(name: str, inputs: Any, dtype: Any) -> bool:
    """Whether a ufunc's `dtype` only casts the inputs, as in Dask's `matmul` and `var`."""
    if dtype is None or np.dtype(dtype).name not in BY_NAME:
        return False
    kinds = {"add": "iufc", "divide": "fc"}.get(name, "")
    return np.dtype(dtype).kind in kinds and all(
        _is_array(each)
        and each.dtype is not tc.bfloat16
        and np.can_cast(each.dtype.name, dtype, "same_kind")
        for each in inputs
    )


def call_ufunc(x: Array, ufunc: Any, method: str, inputs: Any, options: Any) -> Any:
    if any(_is_foreign(type(each)) for each in inputs):
        return NotImplemented
    if method == "at":  # It would write even to a read-only copy.
        return NotImplemented
    name = _RENAMED_UFUNCS.get(ufunc.__name__, ufunc.__name__)
    has_twin = name in _elementwise.__all__ or name == "matmul"
    if has_twin and method == "__call__" and all(map(_is_operand, inputs)):
        if not options:
            return getattr(tc, name)(*_in_tercet(x, inputs, are_operands=True))
        if set(options) == {"dtype"} and _casts_suffice(name, inputs, options["dtype"]):
            dtype = to_dtype(options["dtype"])
            return getattr(tc, name)(*(tc.asarray(each, dtype, x.device) for each in inputs))
    return getattr(ufunc, method)(*_in_numpy(inputs), **_in_numpy(options))


def _bind(
    x: Array, twin: Callable[..., Any], arguments: Any, options: Any
) -> dict[str, Any] | None:
    """The arguments for the twin, or None if it cannot take them."""
    try:
        bound = dict(inspect.signature(twin).bind(*arguments, **options).arguments)
        if bound.get("dtype") is not None:
            bound["dtype"] = to_dtype(bound["dtype"])
    except TypeError:
        return None
    data = {name: takes for name, takes in (_ARRAYS | _OPERANDS).items() if name in bound}
    if not all(takes(bound[name]) for name, takes in data.items()):
        return None
    for name in data:
        bound[name] = _in_tercet(x, bound[name], are_operands=name in _OPERANDS)
    return bound


def call_function(x: Array, function: Any, types: Any, arguments: Any, options: Any) -> Any:
    if any(map(_is_foreign, types)):
        return NotImplemented
    twin = _TWINS.get(function)
    if twin is not None and (bound := _bind(x, twin, arguments, options)) is not None:
        result = twin(**bound)
        if result is not NotImplemented:
            return result
    # NumPy's own implementation, which cannot dispatch back to an array that _map did not find.
    implementation = getattr(function, "_implementation", function)
    return implementation(*_in_numpy(arguments), **_in_numpy(options))
