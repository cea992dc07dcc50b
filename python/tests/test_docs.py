"""The Python samples of the README and the manual run, and the reference is complete."""

import inspect
import re

import pytest
from support import ROOT, peer, run_python

import tercet as tc

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_samples(page, tmp_path):
    samples = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    assert samples
    if "import torch" in samples[0]:
        peer("torch")
    (tmp_path / "data").symlink_to(ROOT / "data")
    run_python("\n".join(samples), tmp_path)


def listed(language):
    """The names that the reference says a language has."""
    rows = re.findall(r"^\| (`.*?) \| (.*?) \|", (ROOT / "docs/reference.md").read_text(), re.M)
    return {
        name
        for names, languages in rows
        if languages == "all" or language in languages.split(", ")
        for name in re.findall(r"`(.*?)`", names)
    }


def headers(pattern):
    return "".join(path.read_text() for path in (ROOT / "include/tercet").glob(pattern))


def test_reference_lists_the_c_functions():
    # The CTest entry `exports` holds the library to these declarations.
    declared = re.findall(r"^TERCET_API [^(]*\btercet_(\w+)\(", headers("c/*.h"), re.M)
    assert {name.replace(".", "_") for name in listed("C")} == set(declared)


def test_reference_lists_the_cpp_functions():
    code = re.sub(r"(?s)namespace detail \{.*?\}  // namespace detail", "", headers("*.hpp"))
    code = re.sub(r"//.*", "", code)
    functions = set(re.findall(r"^(?:\[\[\w+\]\] )?\w[\w:<>*& ]*(?<!operator) (\w+)\(", code, re.M))
    names = {name.rpartition(".")[2] for name in listed("C++")}
    assert functions
    assert functions - names == set()
    # The rest are types, members and constants.
    assert names - set(re.findall(r"\w+", code)) == set()


@pytest.mark.parametrize("name", ["random", "dask", "torch"])
def test_a_submodule_shows_only_what_it_exports(name):
    module = peer(f"tercet.{name}")
    assert [each for each in dir(module) if not each.startswith("_")] == sorted(module.__all__)


def test_reference_lists_the_python_names():
    peer("dask.distributed")
    peer("tercet.torch")
    names = {"__version__", "__array_api_version__", "__array_namespace_info__"}
    names |= {f"dask.{name}" for name in peer("tercet.dask").__all__}
    names |= {f"x.{name}" for name in dir(tc.Array) if not name.startswith("_")}
    for name, value in vars(tc).items():
        if name.startswith("_"):
            continue
        if inspect.ismodule(value):
            names |= {f"{name}.{member}" for member in value.__all__}
        else:
            names.add(name)
    assert listed("Python") == names
