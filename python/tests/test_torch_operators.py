"""The operators behind tercet.torch, under autograd, autocast and PyTorch's compilers."""

import pytest
from torch_support import (
    CALLS,
    assert_identical,
    draw_boxes,
    each_call,
    example,
    normal,
    on_each_device,
    torch,
    tt,
    with_gradients,
)

SAMPLERS = ["grid_sample", "spatial_transformer"]
ONCE_DIFFERENTIABLE = [*SAMPLERS, "roi_pool"]
KEEP_LAYOUT = [*SAMPLERS, "interpolate", *(name for name in CALLS if name.endswith("_pool2d"))]


class Recorder(torch.utils._python_dispatch.TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = {}

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        if operator.namespace == "tercet":
            self.calls[operator] = arguments
        return operator(*arguments, **(keywords or {}))


def channels_last(x):
    return x.contiguous(memory_format=torch.channels_last)


@on_each_device
def test_opcheck_passes_every_operator(rng, place):
    with Recorder() as recorder:
        for name in CALLS:
            with_gradients(*example(name, rng, place))
        tt.max_pool2d(normal(rng, (1, 4, 4), place).requires_grad_().detach(), 2)
        boxes, scores = draw_boxes(rng, 20, 9, place), normal(rng, 20, place)
        tt.nms(boxes, scores, 0.3)
        tt.batched_nms(boxes, scores, scores.gt(0).long(), 0.3)
    names = [name for name in torch._C._dispatch_get_all_op_names() if name.startswith("tercet::")]
    assert sorted(operator.name() for operator in recorder.calls) == sorted(names)

    for operator, (first, *rest) in recorder.calls.items():
        has_gradient = (
            operator.__name__.removesuffix("_backward.default") not in ONCE_DIFFERENTIABLE
        )
        rest = [each.detach() if torch.is_tensor(each) else each for each in rest]
        torch.library.opcheck(operator, (first.detach().requires_grad_(has_gradient), *rest))
        if first.dim() == 4:
            turned = channels_last(first.detach())
            torch.library.opcheck(operator, (turned, *rest), test_utils="test_faketensor")


@on_each_device
@pytest.mark.parametrize("name", KEEP_LAYOUT)
def test_channels_last_is_kept_in_both_passes(rng, place, name):
    function, (x, *others) = example(name, rng, place)
    turned = channels_last(x.detach()).requires_grad_()
    plain, result = function(x, *others), function(turned, *others)
    grad = normal(rng, result.shape, place)
    gradient = torch.autograd.grad(result, turned, channels_last(grad))[0]
    assert_identical((result, gradient), (plain, *torch.autograd.grad(plain, x, grad)))
    for each in (result, gradient):
        assert each.is_contiguous(memory_format=torch.channels_last) and each._base is None


@each_call
def test_gradients_agree_with_finite_differences(rng, name):
    function, inputs = example(name, rng, dtype=torch.float64)
    assert torch.autograd.gradcheck(function, inputs, fast_mode=True)
    if name not in ONCE_DIFFERENTIABLE:
        assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize("name", ONCE_DIFFERENTIABLE)
def test_a_missing_second_derivative_is_an_error(rng, name):
    function, inputs = example(name, rng)
    (gradient,) = torch.autograd.grad(
        function(*inputs).square().sum(), inputs[0], create_graph=True
    )
    with pytest.raises(NotImplementedError, match=f"{name}_backward has no derivative"):
        gradient.sum().backward()


@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
def test_forward_mode_is_an_error(rng):
    x = normal(rng, (1, 1, 4, 4))
    with torch.autograd.forward_ad.dual_level(), pytest.raises(NotImplementedError, match="jvp"):
        tt.unfold(torch.autograd.forward_ad.make_dual(x, x), 2)


@pytest.mark.parametrize("name", SAMPLERS)
@pytest.mark.parametrize("wanted", [0, 1])
def test_one_gradient_alone(rng, name, wanted):
    function, inputs = example(name, rng)
    both = with_gradients(function, inputs)
    inputs[1 - wanted].requires_grad_(False)
    assert_identical(with_gradients(function, inputs)[1], both[1 + wanted])


def test_an_input_that_changes_before_the_backward_pass_is_an_error(rng):
    function, (x, grid) = example("grid_sample", rng)
    result = function(x, grid)
    grid.detach().zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        result.sum().backward()


@on_each_device
@each_call
def test_deterministic_algorithms_change_nothing(rng, place, name):
    function, inputs = example(name, rng, place)
    expected = with_gradients(function, inputs)
    torch.use_deterministic_algorithms(True)
    try:
        assert_identical(with_gradients(function, inputs), expected)
    finally:
        torch.use_deterministic_algorithms(False)


@on_each_device
@each_call
def test_autocast_keeps_the_dtype_of_the_images(rng, place, name):
    function, (x, *others) = example(name, rng, place, torch.bfloat16)
    wide = [each.detach().float().requires_grad_(each.requires_grad) for each in (x, *others)]
    expected = function(*wide)
    with torch.autocast(place, torch.bfloat16):
        assert_identical(function(wide[0], *others), expected)
        narrow, *gradients = with_gradients(function, [x, *wide[1:]])
    assert narrow.dtype == (torch.float32 if name == "affine_grid" else torch.bfloat16)
    assert gradients[0].dtype == torch.bfloat16
    torch.testing.assert_close(narrow.float(), expected, rtol=1e-2, atol=1e-2)


@each_call
def test_meta_tensors_get_the_shapes(rng, name):
    function, inputs = example(name, rng)
    assert function(*(each.to("meta") for each in inputs)).shape == function(*inputs).shape


def test_fake_kernels_count_windows_as_the_library_does(rng):
    for _ in range(200):
        x = torch.zeros(1, *rng.integers(7, 14, 2))
        size, stride, dilation = rng.integers(1, (5, 6, 3)).tolist()
        window = size, stride, int(rng.integers(size // 2 + 1)), dilation, rng.random() < 0.7
        assert tt.max_pool2d(x.to("meta"), *window).shape == tt.max_pool2d(x, *window).shape


@each_call
def test_one_compiled_graph_serves_every_size(rng, name):
    compiled = torch.compile(CALLS[name][0], fullgraph=True, dynamic=True, backend="aot_eager")
    for stance, plane in [("default", (8, 7)), ("fail_on_recompile", (11, 14))]:
        function, inputs = example(name, rng, plane=plane)
        with torch.compiler.set_stance(stance):
            assert_identical(with_gradients(compiled, inputs), with_gradients(function, inputs))


def test_nms_compiles_with_a_length_that_depends_on_the_data(rng):
    def best(boxes, scores, classes):
        return boxes[tt.batched_nms(boxes, scores, classes, 0.3)]

    compiled = torch.compile(best, fullgraph=True, dynamic=True, backend="aot_eager")
    for count in (30, 50):
        inputs = draw_boxes(rng, count, 20), normal(rng, count), torch.arange(count) % 2
        assert_identical(compiled(*inputs), best(*inputs))


@on_each_device
def test_inductor(rng, place):
    def model(x, theta):
        warped = tt.grid_sample(x, tt.affine_grid(theta, x.shape))
        return tt.unfold(tt.avg_pool2d(tt.max_pool2d(warped, 2, 1), 2, 1), 2)

    _, (x, theta) = example("affine_grid", rng, place)
    inputs = [channels_last(x.detach()), theta]
    compiled = torch.compile(model, fullgraph=True)
    assert_identical(with_gradients(compiled, inputs), with_gradients(model, inputs))


def test_a_graph_that_was_traced_without_gradients_can_be_trained(rng):
    function, (x,) = example("max_pool2d", rng)
    traced = torch.fx.experimental.proxy_tensor.make_fx(function)(x.detach())
    assert_identical(with_gradients(traced, [x]), with_gradients(function, [x]))
