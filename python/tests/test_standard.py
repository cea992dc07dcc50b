"""The array API standard, as array-api-strict states it."""

import inspect
import itertools
import re
from pathlib import Path

import pytest
from support import peer

import tercet as tc

strict = peer("array_api_strict")

# Its own additions, the optional extensions, and what came after 2024.12.
NOT_REQUIRED = {"Device", "ArrayAPIStrictFlags", "fft", "linalg", "broadcast_shapes", "isin"}
NAMES = [
    name
    for name in strict.__all__
    if name not in NOT_REQUIRED and not name.endswith("_strict_flags")
]
STANDARD_DTYPES = list(strict.__array_namespace_info__().dtypes())


def assert_accepts_all_calls(ours, theirs):
    mine = inspect.signature(ours).parameters
    for position, wanted in enumerate(inspect.signature(theirs).parameters.values()):
        by_name = wanted.kind in (wanted.KEYWORD_ONLY, wanted.POSITIONAL_OR_KEYWORD)
        found = mine[wanted.name] if by_name else list(mine.values())[position]
        assert found.kind in (wanted.kind, wanted.POSITIONAL_OR_KEYWORD), (ours, wanted)
        if wanted.kind is not wanted.KEYWORD_ONLY:
            assert list(mine).index(found.name) == position, (ours, wanted)
        if isinstance(wanted.default, int | float | str | None):
            assert found.default == wanted.default, (ours, wanted)


def test_every_name_is_there_with_its_signature():
    assert len(NAMES) > 150
    for name in NAMES:
        ours, theirs = getattr(tc, name), getattr(strict, name)
        if inspect.isfunction(theirs):
            assert_accepts_all_calls(ours, theirs)


def test_arrays_have_every_attribute():
    theirs = vars(type(strict.asarray(0)))
    names = {name for name in theirs if name.startswith("__") or not name.startswith("_")}
    names -= {"__annotations__", "__buffer__", "__dict__", "__release_buffer__"}
    assert names - set(dir(tc.Array)) == set()


def test_every_public_name_is_documented():
    for space in (tc, tc.random, tc.Array, tc.Device, tc.DType, tc.Stream):
        for name, value in vars(space).items():
            if not name.startswith("_") and (callable(value) or isinstance(value, property)):
                assert value.__doc__ or name == "dtype", name


def test_the_stub_declares_what_the_compiled_module_has():
    stub = Path(tc.__file__).with_name("_core.pyi").read_text()
    declared = re.findall(r"^(?:class |def )?(\w+)[:(]", stub, re.MULTILINE)
    assert sorted(declared) == [name for name in dir(tc._core) if not name.startswith("_")]


def test_promotion_follows_the_standard_where_it_speaks():
    for pair in itertools.product(STANDARD_DTYPES, repeat=2):
        try:
            expected = strict.result_type(*(getattr(strict, name) for name in pair))
        except TypeError:
            continue
        first, second = (getattr(tc, name) for name in pair)
        assert getattr(strict, tc.result_type(first, second).name) == expected
        assert tc.can_cast(first, second) == (expected == getattr(strict, second.name))
    assert tc.result_type(tc.zeros(1, dtype=tc.int8), 1) is tc.int8
    assert tc.result_type(tc.float64, 1j) is tc.complex128


@pytest.mark.parametrize("name", STANDARD_DTYPES)
def test_dtype_facts(name):
    ours, theirs = getattr(tc, name), getattr(strict, name)
    kinds = ["bool", "signed integer", "unsigned integer", "integral", "numeric"]
    for kind in [*kinds, "real floating", "complex floating", ("bool", "real floating")]:
        assert tc.isdtype(ours, kind) == strict.isdtype(theirs, kind)
    if ours.kind != "b":
        query = "iinfo" if ours.kind in "iu" else "finfo"
        facts, expected = getattr(tc, query)(ours)._asdict(), getattr(strict, query)(theirs)
        assert getattr(strict, facts.pop("dtype").name) == expected.dtype
        assert facts == {field: getattr(expected, field) for field in facts}


def test_inspection(device):
    info = tc.__array_namespace_info__()
    assert info.capabilities().keys() == strict.__array_namespace_info__().capabilities().keys()
    assert device in info.devices()
    assert info.default_device() == tc.zeros(1).device
    assert info.default_dtypes(device=device)["real floating"] is tc.asarray(1.0).dtype
    assert set(info.dtypes(device="cpu")) == set(STANDARD_DTYPES)
    assert info.dtypes(device=device, kind="bool") == {"bool": tc.bool}


def test_namespace():
    x = tc.zeros(1)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2024.12") is tc
    with pytest.raises(ValueError, match="api_version"):
        x.__array_namespace__(api_version="2099.12")
