import subprocess
import sys

import pytest

from siyaq.models import MODELS, get_model_class


@pytest.mark.parametrize("name", MODELS)
def test_get_model_class_matches_name(name):
    assert get_model_class(name).name == name


def test_registry_imports_no_heavy_library():
    script = "import sys, siyaq.models; print({'numba', 'numpy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
