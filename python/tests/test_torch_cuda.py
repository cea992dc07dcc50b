"""tercet.torch on PyTorch's CUDA streams, allocator and graphs."""

import gc

import pytest
from torch_support import (
    assert_identical,
    each_call,
    example,
    needs_cuda,
    normal,
    torch,
    tt,
    uniform,
    with_gradients,
)

import tercet as tc

pytestmark = needs_cuda

CYCLES = 100_000_000  # About a twentieth of a second.


def test_work_goes_to_the_current_stream_and_the_host_does_not_wait():
    side = torch.cuda.Stream()
    x = torch.zeros(1, 1, 512, 512, device="cuda", requires_grad=True)
    # The first round loads kernels and allocates, which waits and could hide a fault.
    for value in (1, 2, 3):
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            torch.cuda._sleep(CYCLES)
            x.detach().fill_(value)
            pooled = tt.avg_pool2d(x, 2)
            (gradient,) = torch.autograd.grad(pooled, x, pooled.detach())
            assert value == 1 or not side.query()
            assert (pooled == value).all() and (gradient == value / 4).all()


def test_record_stream_keeps_a_result_from_being_reused():
    x, reader = torch.ones(1, 1, 1024, 1024, device="cuda"), torch.cuda.Stream()
    zeros = torch.zeros_like(x)
    for _ in range(2):
        result = tt.max_pool2d(x, 2)
        reader.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(reader):
            torch.cuda._sleep(CYCLES)
            late = result.clone()
        result.record_stream(reader)
        del result
        tt.max_pool2d(zeros, 2)
        torch.cuda.synchronize()
        assert (late == 1).all()


def test_results_and_scratch_count_as_pytorchs_memory(rng):
    x, grid = normal(rng, (2, 4, 64, 64), "cuda"), uniform(rng, -1, 1, (2, 64, 64, 2), "cuda")
    result = tt.grid_sample(x.requires_grad_(), grid)
    grad = torch.ones_like(result)
    gc.collect()  # Or tensors of earlier tests could go meanwhile.
    tc.empty_cache("cuda")
    torch.cuda.reset_peak_memory_stats()
    before, ours = torch.cuda.memory_allocated(), tc.memory_info("cuda")
    # Autograd's own thread would let go of the gradient in its own time.
    with torch.autograd.set_multithreading_enabled(False):
        (gradient,) = torch.autograd.grad(result, x, grad)
    assert torch.cuda.memory_allocated() == before + gradient.nbytes
    assert torch.cuda.max_memory_allocated() > before + gradient.nbytes
    assert tc.memory_info("cuda")[:2] == ours[:2]
    del gradient
    assert torch.cuda.memory_allocated() == before


def test_an_exhausted_allocator_raises_pytorchs_error():
    x = torch.ones(1, 1, 4096, 4096, device="cuda")
    gc.collect()
    torch.cuda.empty_cache()
    before, total = torch.cuda.memory_allocated(), torch.cuda.mem_get_info()[1]
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + x.nbytes) / total)
    try:
        with pytest.raises(torch.OutOfMemoryError, match="CUDA out of memory"):
            tt.unfold(x, 5)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_allocated() == before
    assert tt.max_pool2d(x, 2).min() == 1


def test_mixed_devices_are_named(rng):
    function, (x, grid) = example("grid_sample", rng)
    for inputs in [(x.cuda(), grid), (x, grid.cuda())]:
        with pytest.raises(ValueError, match=r"cpu.*cuda:0|cuda:0.*cpu"):
            function(*inputs)


@each_call
def test_a_graph_captures_both_passes(rng, name):
    function, inputs = example(name, rng, "cuda", plane=(40, 50))
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        with_gradients(function, inputs)
    tc.synchronize("cuda")
    with torch.cuda.graph(graph, stream=side):
        captured = with_gradients(function, inputs)
    for _ in range(2):
        fresh = example(name, rng, "cuda", plane=(40, 50))[1]
        for old, new in zip(inputs, fresh, strict=True):
            old.detach().copy_(new)
        graph.replay()
        assert_identical(captured, with_gradients(function, fresh))


@each_call
def test_gradients_repeat(rng, name):
    function, inputs = example(name, rng, "cuda", plane=(200, 300))
    first = with_gradients(function, inputs)
    for _ in range(3):
        assert_identical(with_gradients(function, inputs), first)


def test_plain_tercet_adopts_a_pytorch_stream():
    side = torch.cuda.Stream()
    with torch.cuda.stream(side), tc.stream_from_native(side, "cuda") as adopted:
        assert tc.native_stream(adopted) == side.cuda_stream
        tensor = torch.zeros(512, 512, device="cuda")
        x = tc.from_dlpack(tensor)
        for value in (1, 2, 3):
            torch.cuda._sleep(CYCLES)
            tensor.fill_(value)
            pooled = tc.max_pool2d(x, 2)
            tensor.zero_()
            assert (pooled.numpy() == value).all()
