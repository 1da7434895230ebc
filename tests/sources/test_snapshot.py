import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from siyaq.errors import SiyaqError
from siyaq.pipeline.config import resolve_config
from siyaq.pipeline.supervisor import RunSupervisor
from siyaq.sources.snapshot import Snapshot

DATABASE = {"path": "posts.sqlite", "stopwords": {"stopwords": "word"}}


@pytest.fixture
def version_1(tmp_path):
    """An extraction of DATABASE as the first release wrote it, which later releases must reuse."""
    shutil.copytree(Path(__file__).with_name("extraction_v1"), tmp_path, dirs_exist_ok=True)
    return Snapshot.in_directory(tmp_path)


def test_version_1_is_used_until_its_settings_change(version_1):
    assert version_1.is_current(DATABASE | {"tokenized": True}, "UTC")
    assert pq.read_table(version_1.documents).to_pylist() == [
        {"id": "007", "text": "نفط", "date": datetime(2024, 3, 5, tzinfo=UTC)}
    ]
    assert not version_1.is_current(DATABASE | {"text": "full_post"}, "UTC")
    assert not version_1.is_current(DATABASE, "Asia/Riyadh")


@pytest.mark.parametrize("index", range(3))
def test_damaged_database_snapshot_is_rejected(version_1, index):
    path = version_1[index]
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(SiyaqError, match=f"{path.name} was changed or damaged"):
        version_1.is_current(DATABASE, "UTC")


def test_newer_format_version_is_rejected(version_1):
    version_1.record.write_text(json.dumps(version_1.read_record() | {"version": 2}))
    with pytest.raises(SiyaqError, match=r"format version 2.*upgrade Siyaq"):
        version_1.is_current(DATABASE, "UTC")


def test_directory_digest_follows_names_and_contents(tmp_path):
    (texts := tmp_path / "texts/deep").mkdir(parents=True)
    supervisor = RunSupervisor(tmp_path, resolve_config({"source": str(texts.parent)}))
    digests = set()
    for change in (
        lambda: (texts / "a.txt").write_text("oil"),
        lambda: (texts / "a.txt").write_text("gas"),
        lambda: (texts / "a.txt").rename(texts / "b.txt"),
    ):
        change()
        digests.add(supervisor.compute_source_digest())
    assert len(digests) == 3
