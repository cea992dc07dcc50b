"""General array functions, each as a function of its size."""

from functools import partial
from typing import Any

import torch
from image_ops import noise
from torch.nn import functional
from trial import Op, Tensor

import tercet as tc

Plain = partial(Op, images=0)


def expression(length: int) -> Op:
    def formula(library: Any, a: Any, b: Any, d: Any) -> Any:
        return library.sqrt(a * a + b * b) * library.exp(-d * d) + 1

    return Plain([noise(length) for _ in "abd"], partial(formula, tc), partial(formula, torch))


def normalise(x: Tensor) -> Op:
    def formula(x: Any, centre: Any, spread: Any) -> Any:
        return (x / 255 - centre) / spread

    return Plain([x, noise(3, 1, 1), noise(3, 1, 1)], formula, formula)


def cast_to_float16(length: int) -> Op:
    return Plain([noise(length)], lambda x: tc.astype(x, tc.float16), lambda x: x.half())


def total(length: int) -> Op:
    return Plain([noise(length)], tc.sum, torch.sum)


def cumulative_sum(length: int) -> Op:
    return Plain([noise(length)], tc.cumulative_sum, lambda x: x.cumsum(0))


def sort(length: int) -> Op:
    return Plain([noise(length)], tc.sort, lambda x: x.sort(stable=True)[0], tolerance=0)


def column_sums(side: int) -> Op:
    return Plain([noise(side, side)], lambda x: tc.sum(x, axis=0), lambda x: x.sum(0))


def row_argmax(side: int) -> Op:
    return Plain([noise(side, side)], lambda x: tc.argmax(x, axis=1), lambda x: x.argmax(1))


def transpose(side: int) -> Op:
    return Plain(
        [noise(side, side)], lambda x: tc.ascontiguousarray(x.T), lambda x: x.T.contiguous()
    )


def take_rows(side: int) -> Op:
    return Plain(
        [noise(side, side), torch.randint(side, (side,))],
        lambda x, rows: tc.take(x, rows, axis=0),
        lambda x, rows: x.index_select(0, rows),
    )


def matmul(side: int) -> Op:
    return Plain([noise(side, side), noise(side, side)], tc.matmul, torch.matmul)


def conv2d(x: Tensor) -> Op:
    return Op(
        [x, noise(x.shape[1], x.shape[1], 3, 3)],
        lambda x, weight: tc.conv2d(x, weight, padding=1),
        lambda x, weight: functional.conv2d(x, weight, padding=1),
    )
