"""Each op takes the dtypes that the table in docs/dtypes.md lists, and refuses the others."""

import inspect
import operator
import re

import pytest
from support import ROOT

import tercet as tc

IMAGE = (1, 1, 4, 4)
DOUBLE_PRECISION = (tc.float64, tc.complex128)


def read_table():
    """Gives the cell of each op and dtype: "yes", "fp64" or nothing."""
    section = (ROOT / "docs/dtypes.md").read_text().split("\n## ")[1]
    header, _, *rows = (line.split("|")[1:-1] for line in re.findall(r"^\|.*", section, re.M))
    columns = [re.findall(r"`(.*?)`", cell) for cell in header[1:]]
    return {
        op: {
            dtype: cell.strip()
            for dtypes, cell in zip(columns, cells, strict=True)
            for dtype in dtypes
        }
        for ops, *cells in rows
        for op in re.findall(r"`(.*?)`", ops)
    }


TABLE = read_table()


def arguments(op, x):
    """Valid arguments for the op, around a 4x4 matrix of the dtype under test."""

    def zeros(shape, dtype=tc.float32):
        return tc.zeros(shape, dtype=dtype, device=x.device)

    image, indices = tc.reshape(x, IMAGE), zeros(IMAGE, tc.int32)
    rois, grid, theta = zeros((1, 5)), zeros((1, 4, 4, 2)), zeros((1, 2, 3))
    particular = {
        "concat": ([x, x],),
        "take": (x[0], zeros(1, tc.int64)),
        "pad": (x, 1),
        "where": (zeros(4, tc.bool), x, x),
        "clip": (x, x, x),
        "cumulative_sum": (x[0],),
        "cumulative_prod": (x[0],),
        "top_k": (x, 1),
        "searchsorted": (x[0], x),
        "conv2d": (image, image),
        "unwrap": (x, 2),
        "unfold": (image, 2),
        "wrap": (x, 3, 2),
        "fold": (x, 3, 2),
        "gaussian_blur": (x, 1),
        "max_pool2d": (x, 2),
        "max_pool2d_with_argmax": (x, 2),
        "max_pool2d_backward": (image, indices, IMAGE, 1),
        "adaptive_max_pool2d": (x, 2),
        "adaptive_max_pool2d_with_argmax": (x, 2),
        "adaptive_max_pool2d_backward": (image, indices, IMAGE),
        "max_unpool2d": (image, indices, 4),
        "avg_pool2d": (x, 2),
        "avg_pool2d_backward": (image, IMAGE, 1),
        "adaptive_avg_pool2d": (x, 2),
        "adaptive_avg_pool2d_backward": (x, (8, 8)),
        "resize": (x, 2),
        "resize_backward": (x, (8, 8)),
        "roi_pool": (image, rois, 2),
        "roi_pool_backward": (image, rois, indices, IMAGE),
        "roi_align": (image, rois, 2),
        "roi_align_backward": (image, rois, IMAGE),
        "nms": (x, zeros(4), 0.5),
        "grid_sample": (image, grid),
        "grid_sample_backward": (image, image, grid),
        "affine_grid": (x[None, :2, :3], (4, 4)),
        "affine_grid_backward": (tc.reshape(x, (1, 2, 4, 2)),),
        "spatial_transformer": (image, theta, (4, 4)),
        "spatial_transformer_backward": (image, image, theta),
        "warp_perspective": (x, tc.eye(3, device=x.device), 4),
        "rgb_to_gray": (x[:, None],),
        "find_homography": (x[:, :2], x[:, 2:]),
    }
    if op in particular:
        return particular[op]
    parameters = inspect.signature(getattr(tc, op)).parameters.values()
    return [x for parameter in parameters if parameter.default is parameter.empty]


def call(op, dtype, device):
    function = operator.attrgetter(op)(tc)
    if op.startswith("random."):
        return function(4, 0, 1, dtype=dtype, device=device)
    return function(*arguments(op, tc.ones((4, 4), dtype=dtype, device=device)))


def observed_cell(op, dtype, device):
    try:
        result = call(op, dtype, device)
    except TypeError:
        return ""
    results = result if isinstance(result, tuple) else [result]
    dtypes = [dtype, *(each.dtype for each in results if isinstance(each, tc.Array))]
    return "fp64" if any(each in DOUBLE_PRECISION for each in dtypes) else "yes"


def test_the_table_has_every_dtype():
    dtypes = {name for name, value in vars(tc).items() if isinstance(value, tc.DType)}
    assert set(TABLE["add"]) == dtypes


@pytest.mark.parametrize("op", TABLE)
def test_an_op_takes_exactly_the_listed_dtypes(op, device):
    if device.backend == "opencl" and not device.is_gpu:
        pytest.skip("PoCL takes a second to compile each kernel, and all backends share the checks")
    expected = {
        name: "" if cell == "fp64" and not device.has_float64 else cell
        for name, cell in TABLE[op].items()
    }
    assert {name: observed_cell(op, getattr(tc, name), device) for name in expected} == expected
