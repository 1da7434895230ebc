"""The files of an extraction, and the record by which a later run decides whether to reuse them."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from siyaq.errors import SiyaqError
from siyaq.io.files import compute_sha256
from siyaq.sources.paths import list_locations
from siyaq.sources.settings import Source
from siyaq.utils.logging import logger

FORMAT = "siyaq-extraction"
FORMAT_VERSION = 1


class Snapshot(NamedTuple):
    """The paths of an extraction's rows, record and stop words."""

    documents: Path
    record: Path
    stopwords: Path

    @classmethod
    def in_directory(cls, directory: Path) -> Self:
        names = "documents.parquet", "extraction.json", "source_stopwords.txt"
        return cls(*(directory / name for name in names))

    def is_current(self, source: Source, timezone: str) -> bool:
        """Return whether the files are a complete extraction of a database with these settings.

        A damaged snapshot raises `SiyaqError`: the database's rows may have changed since, so only
        the user can decide to replace it.
        """
        if not all(path.exists() for path in self):
            return False
        try:
            record = json.loads(self.record.read_bytes())
            if record["version"] > FORMAT_VERSION:
                raise SiyaqError(
                    f"{self.record} has format version {record['version']}, and this release reads "
                    f"up to {FORMAT_VERSION}: upgrade Siyaq, or read the source again with "
                    "--forcerun extract"
                )
            if record["stamp"] != compute_settings_stamp(source, timezone):
                return False
            files = {"documents": self.documents, "stopwords": self.stopwords}
            damaged = [p for key, p in files.items() if record["sha256"][key] != compute_sha256(p)]
        except SiyaqError:
            raise
        except ValueError, KeyError, TypeError:
            damaged = [self.record]
        if damaged:
            raise SiyaqError(
                f"{damaged[0]} was changed or damaged after its extraction: restore it, or read "
                "the source again with --forcerun extract"
            )
        logger.warning(
            f"Using the rows read at {record.get('read_at')}; --forcerun extract reads them again"
        )
        return True

    def read_record(self) -> dict[str, Any]:
        """Return the record, or an empty dict if it is absent or damaged."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self.record.read_bytes()))
        return {}


def get_source_location(source: Source) -> str:
    return source.get("url") or ", ".join(list_locations(source))


def compute_settings_stamp(source: Source, timezone: str) -> str:
    """Return a digest of the settings that determine an extraction's rows."""
    settings = {key: value for key, value in source.items() if key != "tokenized"}
    # The empty list is part of format version 1.
    return hashlib.sha256(json.dumps([settings, timezone, []], sort_keys=True).encode()).hexdigest()
