"""Writes the files beside this script with NumPy, for the tests of load and save to read."""

import os
import zipfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).parent

DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
)


def sample(dtype: str) -> NDArray[Any]:
    """The same values as sample() in npy_fixtures.hpp."""
    values: NDArray[np.int64] = np.array([[-70, -33, 0], [41, 78, 115]])
    if dtype == "bfloat16":
        bits: NDArray[np.uint32] = values.astype("float32").view("uint32") >> 16
        return bits.astype("<u2").view([("bfloat16", "<u2")])
    if dtype.startswith("complex"):
        return np.array(values + 1j * (values + 1), dtype)
    return values.astype(dtype)


def write_arrays() -> None:
    arrays: dict[str, NDArray[Any]] = {dtype: sample(dtype) for dtype in DTYPES}
    arrays |= {
        "scalar": np.array(2.5),
        "vector": np.arange(12, dtype="int32"),
        "empty": np.zeros((0, 3), "float32"),
        "long_header": np.zeros((0, *[100] * 7), sample("bfloat16").dtype),
        "fortran": np.asfortranarray(np.arange(24, dtype=">i4").reshape(2, 3, 4)),
        "loose_bools": np.array([0, 1, 2, 128, 255], "uint8").view("bool"),
        "objects": np.array([None]),
        "strings": np.array(["one", "two"]),
        "dates": np.array(["2000-01-01"], "datetime64[D]"),
        "records": np.zeros(2, [("x", "<f4"), ("y", "<f4")]),
        "nine_dimensions": np.zeros([1] * 9),
    }
    for name, array in arrays.items():
        np.save(FOLDER / f"{name}.npy", array)
    for major in (2, 3):
        with (FOLDER / f"version_{major}.npy").open("wb") as file:
            np.lib.format.write_array(file, sample("int16"), version=(major, 0))


def write_archives() -> None:
    swapped: dict[str, Any] = {
        dtype: sample(dtype).astype(sample(dtype).dtype.newbyteorder(">")) for dtype in DTYPES
    }
    np.savez_compressed(FOLDER / "big_endian.npz", **swapped)

    names = ("z", "größe 温度", "layer/0.weight", "../up", "z.npy", "")
    named: dict[str, Any] = {name: np.array(at, "int32") for at, name in enumerate(names)}
    np.savez(FOLDER / "names.npz", **named)
    np.savez(FOLDER / "nothing.npz")

    pair: dict[str, Any] = {"b": sample("float32"), "a": sample("int16")}
    np.savez(FOLDER / "stored.npz", **pair)
    np.savez_compressed(FOLDER / "compressed.npz", **pair)
    with mock.patch("zipfile.ZIP64_LIMIT", 0):  # The records of an archive past 4 GiB.
        np.savez(FOLDER / "zip64.npz", **pair)

    # A pipe cannot seek, so each entry's sizes follow its data.
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb") as pipe:
        np.savez_compressed(pipe, **pair)
    with os.fdopen(reader, "rb") as output:
        (FOLDER / "streamed.npz").write_bytes(output.read())

    with zipfile.ZipFile(FOLDER / "by_hand.npz", "w") as archive:
        archive.writestr(zipfile.ZipInfo("folder/"), b"")
        archive.writestr(zipfile.ZipInfo("folder/bare"), (FOLDER / "int16.npy").read_bytes())


if __name__ == "__main__":
    write_arrays()
    write_archives()
