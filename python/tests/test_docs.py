"""The code samples of the README and the manual run."""

import re

import pytest
from support import ROOT, run_python


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_samples(page, tmp_path):
    samples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert samples
    (tmp_path / "data").symlink_to(ROOT / "data")
    run_python("\n".join(samples), tmp_path)
