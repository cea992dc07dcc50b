"""One small call of each function of tercet.torch, for the tests that hold of them all."""

import pytest
from support import peer

torch = peer("torch")
tt = peer("tercet.torch")

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no CUDA GPU")
on_each_device = pytest.mark.parametrize("place", ["cpu", pytest.param("cuda", marks=needs_cuda)])


def normal(rng, shape, place="cpu", dtype=torch.float32):
    return torch.tensor(rng.standard_normal(shape), dtype=dtype, device=place)


def uniform(rng, low, high, shape, place="cpu", dtype=torch.float32):
    return torch.tensor(rng.uniform(low, high, shape), dtype=dtype, device=place)


def draw_boxes(rng, count, extent, place="cpu", dtype=torch.float32):
    """[count, 4], with corners in order and some of them outside the image."""
    return uniform(rng, -2, extent + 2, (count, 2, 2), place, dtype).sort(1).values.flatten(1)


def unpool(x):
    return tt.max_unpool2d(*tt.max_pool2d(x, 2, return_indices=True), 2)


def fold(x):
    height, width = x.shape[-2:]
    return tt.fold(x.flatten(-2), (height, width + 1), (1, 2))


# Each takes [2, 2, H, W] images, and then the tensors that it names.
CALLS = {
    "unfold": (lambda x: tt.unfold(x, (2, 3), (2, 1), 1, 2),),
    "fold": (fold,),
    "max_pool2d": (lambda x: tt.max_pool2d(x, 3, 2, 1, ceil_mode=True),),
    "max_unpool2d": (unpool,),
    "adaptive_max_pool2d": (lambda x: tt.adaptive_max_pool2d(x, (3, None)),),
    "avg_pool2d": (lambda x: tt.avg_pool2d(x, 3, 2, 1, True, divisor_override=4),),
    "adaptive_avg_pool2d": (lambda x: tt.adaptive_avg_pool2d(x, (None, 3)),),
    "interpolate": (lambda x: tt.interpolate(x, scale_factor=2, mode="bicubic"),),
    "roi_pool": (lambda x, boxes: tt.roi_pool(x, [boxes, boxes], 2, 0.5), "boxes"),
    "roi_align": (lambda x, boxes: tt.roi_align(x, [boxes, boxes], (2, 3), 0.5), "boxes"),
    "grid_sample": (lambda x, grid: tt.grid_sample(x, grid, padding_mode="border"), "grid"),
    "affine_grid": (lambda x, theta: tt.affine_grid(theta, x.shape) * x.mean(), "theta"),
    "spatial_transformer": (lambda x, theta: tt.spatial_transformer(x, theta, x.shape), "theta"),
}
each_call = pytest.mark.parametrize("name", CALLS)


def example(name, rng, place="cpu", dtype=torch.float32, plane=(6, 5)):
    """The function and its inputs, which require gradients if they can have them."""
    function, *others = CALLS[name]
    tensors = {
        "boxes": draw_boxes(rng, 3, 2 * min(plane), place, dtype),
        "grid": uniform(rng, -1.1, 1.1, (2, plane[1], plane[0], 2), place, dtype).requires_grad_(),
        "theta": uniform(rng, -1, 1, (2, 2, 3), place, dtype).requires_grad_(),
    }
    images = normal(rng, (2, 2, *plane), place, dtype).requires_grad_()
    return function, [images, *(tensors[other] for other in others)]


def with_gradients(function, inputs):
    """The result, and the gradients that a fixed and uneven weighting of it gives the inputs."""
    result = function(*inputs)
    # In float32, a GPU's cosines would differ from the CPU's.
    steps = torch.arange(result.numel(), dtype=torch.float64, device=result.device)
    weights = steps.cos().to(result.dtype)
    wanted = [each for each in inputs if each.requires_grad]
    return result.detach(), *torch.autograd.grad(result, wanted, weights.view(result.shape))


def assert_identical(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)
