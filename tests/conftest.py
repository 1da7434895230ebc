import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_directory():
    """Return the directory of the public corpora, which are not in the repository."""
    directory = os.environ.get("SIYAQ_DATA")
    if not directory:
        pytest.skip("needs the public corpora: set SIYAQ_DATA to their directory")
    return Path(directory).resolve()
