"""Functions that read a whole source."""

import pytest

from siyaq.errors import SiyaqError
from siyaq.sources.documents import read_batches
from siyaq.sources.settings import create_source


def read_documents(location, timezone="UTC", **settings):
    batches = read_batches(create_source(str(location)) | settings, timezone)
    return [row for batch in batches for row in batch.to_pylist()]


def read_column(location, name, **settings):
    return [row[name] for row in read_documents(location, **settings)]


def get_error_message(location, **settings):
    """Assert that reading fails with a one-line `SiyaqError`, and return its message."""
    with pytest.raises(SiyaqError) as raised:
        read_documents(location, **settings)
    assert "\n" not in str(raised.value)
    return str(raised.value)
