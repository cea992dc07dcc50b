"""Image and feature kernels on CPU, CUDA and OpenCL, with the Python array API standard.

import tercet as tc

photo = tc.read_image("photo.jpg", device="auto")
features = tc.sift(photo)
"""

# ruff: noqa: F403
from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

try:
    from tercet._core import version as _version
except ImportError as error:
    error.add_note("Tercet's docs/installing.md lists the system libraries that it needs.")
    raise

from tercet import random as random
from tercet._array import *
from tercet._convert import *
from tercet._create import *
from tercet._device import *
from tercet._dtypes import *
from tercet._elementwise import *
from tercet._files import *
from tercet._fusion import *
from tercet._info import *
from tercet._match import *
from tercet._matmul import *
from tercet._pool import *
from tercet._print import *
from tercet._promotion import *
from tercet._reduce import *
from tercet._resize import *
from tercet._roi import *
from tercet._sample import *
from tercet._shape import *
from tercet._sift import *
from tercet._sort import *
from tercet._stream import *
from tercet._windows import *

__version__ = _version
__array_api_version__ = "2024.12"
newaxis = None

# Pickles then name each class by its public path, and the private modules are free to move.
for _value in list(globals().values()):
    if isinstance(_value, type):
        _value.__module__ = __name__
