"""The package's logger and progress bars."""

import logging
from typing import Any

logger = logging.getLogger("siyaq")


def configure_console_logging() -> None:
    """Send warnings to the current `sys.stderr`, even if it is redirected later."""
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    logger.handlers = [handler]


def create_progress_bar(
    description: str, total: int | None = None, unit: str = "posts", enabled: bool = True
) -> Any:
    """Return a tqdm bar that is displayed only on a terminal, and only after 1 second."""
    from tqdm import tqdm

    disable = None if enabled else True  # None: disabled unless stderr is a terminal
    return tqdm(
        desc=description, total=total, unit=f" {unit}", disable=disable, leave=False, delay=1
    )
