"""Threads, streams, and the life of the process."""

import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import run_python

import tercet as tc


def test_other_threads_run_during_work():
    x = tc.ones((512, 512), device="cpu")
    may_run, has_run = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So that the GIL changes hands only when it is released.
    try:
        thread.start()
        may_run.set()
        for _ in range(5000):
            if not has_run.is_set():
                tc.gaussian_blur(x, 2)
        assert has_run.is_set()
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_threads_that_share_an_array_lose_no_write_and_see_none_half_done(device):
    total, rows = (tc.zeros((4, 5000), dtype=tc.int32, device=device) for _ in range(2))

    def work(row):
        for step in range(1, 51):
            total.__iadd__(1)
            rows[row] = step
            assert np.ptp(total.numpy()) == 0
            assert not np.ptp(rows.numpy(), axis=1).any()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert (total.numpy() == 200).all()
    assert (rows.numpy() == 50).all()


def test_streams_nest_and_belong_to_a_thread(device):
    shared, outer, inner = tc.current_stream(device), tc.Stream(device), tc.Stream(device)
    with outer:
        x = tc.arange(16, device=device).reshape(4, 4)
        with pytest.raises(ValueError, match="does not fit"), inner:
            assert tc.current_stream(device) is inner
            pooled = tc.max_pool2d(x, 2)
            tc.max_pool2d(x, 5)
        assert tc.current_stream(device) is outer
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(tc.current_stream, device).result() is shared
    assert tc.current_stream(device) is shared
    inner.synchronize()
    assert pooled.to_device("cpu", stream=outer).tolist() == [[5, 7], [13, 15]]


def test_memory_returns_when_an_array_dies(device):
    gc.collect()
    tc.synchronize(device)
    before = tc.memory_info(device).in_use
    x = tc.empty(2**20, dtype=tc.uint8, device=device)
    assert tc.memory_info(device).in_use >= before + 2**20
    del x
    tc.empty_cache(device)
    assert tc.memory_info(device)[:2] == (before, 0)


def test_a_first_op_does_not_import_numpy():
    code = "import sys, tercet as tc; x = tc.max_pool2d(tc.asarray([[1.0, 2.0]]), (1, 2))"
    assert run_python(code + "; print(x.item(), 'numpy' in sys.modules)") == "2.0 False\n"


def test_python_can_exit_while_a_daemon_thread_works():
    run_python("""
import threading, tercet as tc
x, started = tc.ones((64, 64)), threading.Event()
def work():
    while True:
        tc.max_pool2d(x, 2)
        started.set()
threading.Thread(target=work, daemon=True).start()
started.wait()
""")
