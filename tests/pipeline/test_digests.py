import re

import pytest

from siyaq.paths import PACKAGE, RESOURCES, WORKFLOW
from siyaq.pipeline.digests import RESOURCE_REFERENCE, find_code_files

SCRIPTS = WORKFLOW / "scripts"


@pytest.mark.parametrize(
    ("script", "dependency"),
    [
        ("score_held_out.py", SCRIPTS / "score_held_out.py"),
        ("find_links.py", PACKAGE / "text/arabic.py"),
        ("find_links.py", RESOURCES / "links/ar.parquet"),
        ("train_model.py", PACKAGE / "models/tree.py"),
        ("remove_stopwords.py", RESOURCES / "stopwords/english.txt"),
        ("build_report.py", PACKAGE / "report/assets/views/overview.js"),
    ],
)
def test_code_files_include_indirect_dependencies(script, dependency):
    assert dependency in find_code_files(SCRIPTS / script)


def test_tokenizing_does_not_depend_on_the_models():
    files = find_code_files(SCRIPTS / "tokenize_documents.py")
    assert not [file for file in files if file.is_relative_to(PACKAGE / "models")]


def test_missing_module_is_an_error(tmp_path):
    (tmp_path / "script.py").write_text("from siyaq.absent import name\n")
    with pytest.raises(ModuleNotFoundError, match=r"siyaq\.absent"):
        find_code_files(tmp_path / "script.py")


def test_every_use_of_resources_names_its_directory():
    for path in set(PACKAGE.rglob("*.py")) - {
        PACKAGE / "paths.py",
        PACKAGE / "pipeline/digests.py",
    }:
        source = re.sub(r"from siyaq.paths import .*", "", path.read_text("utf-8"))
        assert source.count("RESOURCES") == len(RESOURCE_REFERENCE.findall(source)), path
