import subprocess
import sys

import pytest

from siyaq.outputs.paths import MODEL_DIRECTORY, ModelDirectory, group_seeds


def make_directory(model, topic_count, seed):
    relative_path = MODEL_DIRECTORY.format(model=model, k=topic_count, seed=seed)
    return ModelDirectory.from_path(f"results/k1/{relative_path}")


def test_model_directory_parses_its_pattern():
    directory = make_directory("lda", 20, 0)
    assert (directory.model, directory.topic_count, directory.seed) == ("lda", 20, 0)
    with pytest.raises(ValueError, match="does not end in"):
        ModelDirectory.from_path(directory.path.parent)


def test_group_seeds_keeps_order_of_appearance():
    first, second, third = (make_directory("lda", k, seed) for k, seed in [(9, 2), (3, 2), (9, 1)])
    assert group_seeds([first, second, third]) == [[first, third], [second]]


def test_paths_imports_no_numeric_library():
    code = "import sys, siyaq.outputs.paths; assert not {'numpy', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
