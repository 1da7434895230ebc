"""Keeping a run's curation from being applied to the ids of a retrained model."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath, write_atomically
from siyaq.models.curation import Curation
from siyaq.models.topic_set import TopicSet
from siyaq.utils.logging import logger

HISTORY_DIRECTORY = "curated"  # in the results directory


class CurationHistory:
    """The models that a results directory's curations were written for, and a copy of each.

    An entry without `model` belongs to the model that it was first applied to. A new entry belongs
    to the last selected model, whose ids its author saw. The files are no rule's outputs, because
    Snakemake deletes those before their job runs.
    """

    def __init__(self, results_directory: StrPath) -> None:
        self._directory = Path(results_directory, HISTORY_DIRECTORY)
        self._record_path = Path(results_directory, ".curation_history.json")
        self._last_lineage: dict[str, int] = {}
        self._model_ids: dict[str, str] = {}  # by entry
        with suppress(FileNotFoundError):
            record = json.loads(self._record_path.read_bytes())
            self._last_lineage, self._model_ids = record["lineage"], record["entries"]

    def check_curation(self, curation: Curation, topic_set: TopicSet) -> None:
        """Raise `SiyaqError` if an entry has the ids of a model that `topic_set` doesn't extend."""
        for entry, topic in _list_entries(curation):
            model_id = curation.model or self._model_ids.get(entry)
            model_id = model_id or _find_first_model(self._last_lineage, topic)
            if model_id is not None and model_id not in topic_set.lineage:
                copies = [path for path in self._directory.glob("*") if path.name == model_id]
                raise SiyaqError(
                    f"The curation ({entry}) was written for the model {model_id}, but other posts "
                    f"or settings have given other topics, in {topic_set.model_id}. To keep the "
                    "curated topics, undo that change, or set `base_model` to "
                    f"{copies[0] if copies else 'a copy of that model'}. To curate the new ones, "
                    "run without `curation`, correct its ids from topic_summary.csv, and give it "
                    f"`model: {topic_set.model_id}`"
                )

    def record_curation(self, curation: Curation, topic_set: TopicSet, model_path: StrPath) -> None:
        """Record that the model in `model_path` was selected, and has `curation`."""
        entries = {
            entry: str(_find_first_model(topic_set.lineage, topic))
            for entry, topic in _list_entries(curation)
        }
        if curation.model is None and entries.keys() - self._model_ids.keys():
            logger.warning(
                f"Add `model: {topic_set.model_id}` to the curation, so that its ids are also "
                f"checked outside {self._directory.parent}"
            )
        if entries:
            with write_atomically(self._directory / topic_set.model_id) as temporary_path:
                shutil.copyfile(model_path, temporary_path)
        record = {"lineage": topic_set.lineage, "entries": self._model_ids | entries}
        with write_atomically(self._record_path) as temporary_path:
            temporary_path.write_text(json.dumps(record, indent=1))


def _list_entries(curation: Curation) -> list[tuple[str, int]]:
    """Return a description of each entry that has ids, and its highest id."""
    return [
        *((f"name {topic} “{name}”", topic) for topic, name in curation.names.items()),
        *((f"merge {min(g)} and {k}", k) for g in curation.merge for k in sorted(g)[1:]),
        *((f"drop {topic}", topic) for topic in curation.drop),
    ]


def _find_first_model(lineage: dict[str, int], topic: int) -> str | None:
    """Return the oldest model that has `topic`. An entry holds for every update of that model."""
    return next((model_id for model_id, count in lineage.items() if topic < count), None)
