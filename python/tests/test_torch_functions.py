"""tercet.torch gives what PyTorch and torchvision give for the same arguments, gradients too."""

import inspect

import pytest
from support import peer
from torch_support import (
    assert_identical,
    draw_boxes,
    normal,
    on_each_device,
    torch,
    tt,
    uniform,
    with_gradients,
)

F = torch.nn.functional
CASES = 12


def theirs(name):
    return getattr(F, name, None) or getattr(peer("torchvision.ops"), name)


def compare(name, inputs, *options, **keywords):
    """In float64, against the peer on the CPU, whose kernels repeat."""
    inputs = [each.requires_grad_(each.is_floating_point()) for each in inputs]
    ours = with_gradients(lambda *x: getattr(tt, name)(*x, *options, **keywords), inputs)
    plain = [each.detach().cpu().requires_grad_(each.requires_grad) for each in inputs]
    expected = with_gradients(lambda *x: theirs(name)(*x, *options, **keywords), plain)
    note = f"{inputs[0].shape}, {options}, {keywords}: "
    torch.testing.assert_close(ours, expected, check_device=False, msg=note.__add__)
    assert ours[0].device == inputs[0].device


def size(rng, least, most):
    """In each of the forms that PyTorch takes."""
    height, width = rng.integers(least, most + 1, 2).tolist()
    return [height, (height, width), [height, width]][rng.integers(3)]


def images(rng, place, least=8, may_be_unbatched=True):
    x = normal(rng, (2, 3, *rng.integers(least, 15, 2)), place, torch.float64)
    layouts = [x, x.contiguous(memory_format=torch.channels_last), x.mT, x[1:, ::2]]
    layouts += [x[1]] * may_be_unbatched
    return layouts[rng.integers(len(layouts))]


def parameters(function):
    return [(each.name, each.default) for each in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("name", sorted(set(tt.__all__) - {"spatial_transformer"}))
def test_signature(name):
    # PyTorch hides two behind a dispatcher, and has two that are built in.
    peers = {
        "max_pool2d": F.max_pool2d_with_indices,
        "adaptive_max_pool2d": F.adaptive_max_pool2d_with_indices,
    }
    if name == "avg_pool2d":
        names = ", ".join(
            key if default is inspect.Parameter.empty else f"{key}={default}"
            for key, default in parameters(tt.avg_pool2d)
        )
        assert f"avg_pool2d({names})" in F.avg_pool2d.__doc__
    else:
        assert parameters(getattr(tt, name)) == parameters(peers.get(name) or theirs(name))


@on_each_device
def test_unfold_and_fold(rng, place):
    for _ in range(CASES):
        x, window = images(rng, place), [size(rng, *span) for span in [(1, 3), (1, 3), (0, 2)]]
        window.append(size(rng, 1, 3))
        compare("unfold", [x], *window)
        compare("fold", [F.unfold(x.detach(), *window).sin()], x.shape[-2:], *window)


@on_each_device
def test_max_pool2d(rng, place):
    for _ in range(CASES):
        x = images(rng, place).round()  # Rounding makes ties.
        window = (
            size(rng, 2, 4),
            size(rng, 1, 3),
            size(rng, 0, 1),
            size(rng, 1, 2),
            rng.random() < 0.5,
        )
        compare("max_pool2d", [x], *window)
        assert_identical(tt.max_pool2d(x, *window, True), F.max_pool2d(x, *window, True))
        assert_identical(tt.max_pool2d(x.detach(), *window), F.max_pool2d(x, *window))
    compare("max_pool2d", [x], (3,), [])


@on_each_device
def test_avg_pool2d(rng, place):
    for _ in range(2 * CASES):
        window = size(rng, 2, 4), [None, size(rng, 1, 3)][rng.integers(2)], size(rng, 0, 1)
        divisor = [None, 1, -3][rng.integers(3)]
        compare(
            "avg_pool2d", [images(rng, place)], *window, *(rng.random(2) < 0.5).tolist(), divisor
        )


@on_each_device
def test_a_divisor_keeps_small_half_precision_gradients(place):
    x = torch.ones(1, 1, 64, 64, dtype=torch.float16, device=place, requires_grad=True)
    total = tt.avg_pool2d(x, 64, divisor_override=1)
    total.backward(torch.full_like(total, 1e-4))
    assert_identical(x.grad, torch.full_like(x, 1e-4))


@on_each_device
@pytest.mark.parametrize("name", ["max_pool2d", "avg_pool2d"])
def test_a_lone_window_may_be_larger_than_the_image_in_ceil_mode(rng, place, name):
    x = normal(rng, (1, 2, 2, 7), place, torch.float64)
    compare(name, [x], 3, 2, ceil_mode=True)
    compare(name, [x], 5, 3, 1, ceil_mode=True)


@on_each_device
@pytest.mark.parametrize("name", ["adaptive_avg_pool2d", "adaptive_max_pool2d"])
def test_adaptive_pools(rng, place, name):
    for output_size in [1, (None, 3), (5, None), *(size(rng, 1, 17) for _ in range(CASES))]:
        compare(name, [images(rng, place)], output_size)


@on_each_device
def test_adaptive_indices(rng, place):
    x = images(rng, place)
    assert_identical(tt.adaptive_max_pool2d(x, 3, True), F.adaptive_max_pool2d(x, 3, True))


@on_each_device
def test_max_unpool2d(rng, place):
    for _ in range(CASES):
        x, window = images(rng, place), (size(rng, 2, 3), [None, 2][rng.integers(2)], 1)
        pooled = F.max_pool2d(x, *window, return_indices=True)
        compare("max_unpool2d", pooled, *window, output_size=x.shape[-2:])
        if x.dim() == 4:
            compare("max_unpool2d", pooled, *window, output_size=x.shape)
        compare("max_unpool2d", F.max_pool2d(x[..., :8, :6], 2, return_indices=True), 2)


@on_each_device
def test_max_unpool2d_passes_over_an_index_outside_its_plane(place):
    values = torch.tensor([[[1.0, 2.0, 3.0]]], device=place, requires_grad=True)
    indices = torch.tensor([[[-1, 2, 1 << 40]]], device=place)
    result = tt.max_unpool2d(values, indices, 1)
    result.backward(torch.full_like(result, 5))
    assert (result.tolist(), values.grad.tolist()) == ([[[0, 0, 2]]], [[[0, 5, 0]]])


@on_each_device
@pytest.mark.parametrize("name", ["roi_pool", "roi_align"])
def test_regions(rng, place, name):
    for _ in range(CASES):
        x, scale = images(rng, place, may_be_unbatched=False), float(rng.choice([1, 0.5]))
        options = [(1, 2, 4)[rng.integers(3)], scale]  # Bins whose edges every precision agrees on.
        if name == "roi_align":
            options = [size(rng, 1, 5), scale, int(rng.integers(-1, 3)), rng.random() < 0.5]
        boxes = [draw_boxes(rng, rng.integers(1, 5), 14 / scale, place, x.dtype) for _ in x]
        rois = torch.cat([F.pad(each, (1, 0), value=at) for at, each in enumerate(boxes)])
        expected = with_gradients(
            lambda x, rois=rois, options=options: theirs(name)(x, rois.cpu(), *options),
            [x.detach().cpu().requires_grad_()],
        )
        for given in (boxes, rois):
            ours = with_gradients(
                lambda x, given=given, options=options: getattr(tt, name)(x, given, *options),
                [x.requires_grad_()],
            )
            torch.testing.assert_close(ours, expected, check_device=False)


def test_a_list_of_half_precision_boxes_numbers_every_image():
    x = torch.arange(300.0).view(300, 1, 1, 1)
    boxes = [torch.zeros(1, 4, dtype=torch.bfloat16)] * 300
    assert_identical(tt.roi_pool(x, boxes, 1), x)


@on_each_device
@pytest.mark.parametrize("count", [0, 1, 300])
def test_nms(rng, place, count):
    boxes, scores = draw_boxes(rng, count, 50, place), normal(rng, count, place)
    classes = torch.tensor(rng.integers(3, size=count), device=place)
    assert_identical(
        tt.nms(boxes, scores, 0.4).cpu(), theirs("nms")(boxes.cpu(), scores.cpu(), 0.4)
    )
    expected = theirs("batched_nms")(boxes.cpu(), scores.cpu(), classes.cpu(), 0.4)
    assert_identical(tt.batched_nms(boxes, scores, classes, 0.4).cpu(), expected)
    assert_identical(tt.batched_nms(boxes, scores, classes.float(), 0.4).cpu(), expected)


@on_each_device
@pytest.mark.filterwarnings("ignore:Default grid_sample and affine_grid")
@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
def test_grid_sample(rng, place, mode):
    for padding_mode in ("zeros", "border", "reflection"):
        for align_corners in (None, False, True):
            x = images(rng, place, may_be_unbatched=False)
            grid = uniform(rng, -1.5, 1.5, (len(x), 4, 7, 2), place, x.dtype)
            compare("grid_sample", [x, grid], mode, padding_mode, align_corners)


@on_each_device
@pytest.mark.filterwarnings("ignore:Default grid_sample and affine_grid")
@pytest.mark.parametrize("align_corners", [None, True])
@pytest.mark.parametrize("modes", [{}, {"mode": "bicubic", "padding_mode": "border"}])
def test_affine_grid_and_spatial_transformer(rng, place, align_corners, modes):
    x, theta = (normal(rng, shape, place, torch.float64) for shape in [(2, 3, 9, 7), (2, 2, 3)])
    shape = torch.Size((2, 3, 5, 8))
    compare("affine_grid", [theta], shape, align_corners)

    def in_two_steps(x, theta):
        grid = F.affine_grid(theta, shape, align_corners)
        return F.grid_sample(x, grid, align_corners=align_corners, **modes)

    inputs = [x.requires_grad_(), theta]
    torch.testing.assert_close(
        with_gradients(
            lambda *x: tt.spatial_transformer(*x, shape, align_corners, **modes), inputs
        ),
        with_gradients(in_two_steps, inputs),
    )


@on_each_device
@pytest.mark.parametrize(
    "options",
    [
        {"scale_factor": 2},
        {"scale_factor": (1.0, 3.0)},
        {"size": (8, 20), "mode": "nearest-exact"},
        {"size": 5, "mode": "area"},
        {"size": (19, 7), "mode": "bilinear"},
        {"size": 21, "mode": "bicubic", "align_corners": True},
        {"size": (3, 5), "mode": "bilinear", "antialias": True},
        {"size": (5, 20), "mode": "bicubic", "antialias": True},
        {"scale_factor": 0.5, "mode": "bilinear"},
        {"scale_factor": 0.7, "mode": "bilinear", "align_corners": True},
        {"scale_factor": 1.3, "mode": "bicubic", "recompute_scale_factor": True},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_interpolate(rng, place, options):
    compare("interpolate", [normal(rng, (2, 3, 12, 14), place, torch.float64)], **options)


def test_a_scale_factor_may_miss_a_whole_size_by_rounding(rng):
    x = normal(rng, (1, 1, 50, 100), "cpu", torch.float64)
    compare("interpolate", [x], scale_factor=1.1, mode="bilinear")


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "does not fit", lambda x: tt.max_pool2d(x, 9)),
        (ValueError, "does not fit", lambda x: tt.unfold(x.to("meta"), 9)),
        (TypeError, "float input", lambda x: tt.avg_pool2d(x.byte(), 2, divisor_override=1)),
        (ValueError, "kernel_size must be", lambda x: tt.unfold(x, (1, 2, 3))),
        (ValueError, "stride must be", lambda x: tt.avg_pool2d(x, 2, 0, divisor_override=1)),
        (ValueError, "divisor_override", lambda x: tt.avg_pool2d(x, 2, divisor_override=0)),
        (ValueError, r"\[\.\.\., H, W\]", lambda x: tt.adaptive_avg_pool2d(x.flatten(), 2)),
        (ValueError, r"boxes\[0\]", lambda x: tt.roi_align(x, [torch.ones(1, 5)], 2)),
        (ValueError, "mode must be", lambda x: tt.grid_sample(x, x[..., :2], "cubic")),
        (ValueError, "nearest-exact", lambda x: tt.interpolate(x, 7)),
        (ValueError, "whole number", lambda x: tt.interpolate(x, None, 1.5, "bilinear")),
        (ValueError, "exactly one", lambda x: tt.interpolate(x, 4, 2.0)),
        (ValueError, "need a mode", lambda x: tt.interpolate(x, 10, align_corners=True)),
        (TypeError, "no dtype", lambda x: tt.unfold(x.to(torch.float8_e5m2), 2)),
    ],
)
def test_bad_input(error, words, call):
    with pytest.raises(error, match=words):
        call(torch.ones(1, 1, 5, 5))
