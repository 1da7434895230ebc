"""trace.csv: the log likelihood per token during training."""

from typing import TYPE_CHECKING

from siyaq.io.files import StrPath, write_atomically
from siyaq.io.user_tables import read_records

if TYPE_CHECKING:
    from siyaq.models.base import BaseTopicModel

COLUMNS = ("sweep", "seconds", "log_likelihood")


def write_trace(model: BaseTopicModel, path: StrPath) -> None:
    rows = [(point.sweep, point.seconds, point.log_likelihood) for point in model.trace]
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("".join(",".join(map(str, r)) + "\n" for r in [COLUMNS, *rows]))


def read_trace(path: StrPath) -> list[tuple[int, float, float]]:
    """Return the (sweep, seconds, log likelihood) of each recorded sweep."""
    return [
        (int(row["sweep"]), float(row["seconds"]), float(row["log_likelihood"]))
        for _, row in read_records(path, COLUMNS)
    ]
