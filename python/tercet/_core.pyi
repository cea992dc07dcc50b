# The compiled module: the C ABI, with every argument passed by position.
from collections.abc import Callable
from typing import Any

from tercet._array import Array

version: str
max_ndim: int

class ArrayBase: ...
class StreamHandle: ...

def set_array_type(array_type: type[ArrayBase], /) -> None: ...

shape_of: Callable[..., tuple[int, ...]]
strides_of: Callable[..., tuple[int, ...]]
ndim_of: Callable[..., int]
size_of: Callable[..., int]
dtype_of: Callable[..., int]
device_of: Callable[..., str]
to_string: Callable[..., str]

finfo: Callable[..., tuple[int, float, float, float, float, int]]
iinfo: Callable[..., tuple[int, int, int, int]]
can_cast: Callable[..., bool]
result_type: Callable[..., int]

Device: Callable[..., tuple[str, str, int, str, int, bool, bool]]
devices: Callable[..., list[str]]
backends: Callable[..., list[tuple[str, str | None]]]
memory_info: Callable[..., tuple[int, int, int]]
Stream: Callable[..., StreamHandle]
current_stream: Callable[..., StreamHandle]
fusion_enabled: Callable[..., bool]

to_dlpack: Callable[..., Any]
to_dlpack_legacy: Callable[..., Any]
dlpack_stream: Callable[..., int | None]
device_to_dlpack: Callable[..., tuple[int, int]]
device_from_dlpack: Callable[..., str]

broadcast_arrays: Callable[..., tuple[Array, ...]]
meshgrid: Callable[..., tuple[Array, ...]]
nonzero: Callable[..., tuple[Array, ...]]
unstack: Callable[..., tuple[Array, ...]]
unique_all: Callable[..., tuple[Array, Array, Array, Array]]
unique_counts: Callable[..., tuple[Array, Array]]
unique_inverse: Callable[..., tuple[Array, Array]]
top_k: Callable[..., tuple[Array, Array]]
max_pool2d_with_argmax: Callable[..., tuple[Array, Array]]
roi_pool: Callable[..., tuple[Array, Array]]
grid_sample_backward: Callable[..., tuple[Array, Array]]
sift: Callable[..., list[Array]]
load: Callable[..., Array | dict[str, Array]]

# Each of the others gives one array, or nothing.
def __getattr__(name: str) -> Callable[..., Array]: ...
