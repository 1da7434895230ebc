import errno
import fcntl
import subprocess
import sys

import pytest

from siyaq.errors import SiyaqError
from siyaq.pipeline.run_lock import acquire_run_lock

KILLED_RUN = """
import fcntl, os, pathlib, sys
from siyaq.pipeline.run_lock import acquire_run_lock

def fail(*args):
    raise OSError(int(sys.argv[2]), "unsupported")

fcntl.flock = fail
with acquire_run_lock(pathlib.Path(sys.argv[1])):
    os._exit(0)
"""


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_lock_without_flock_excludes_a_live_run_only(tmp_path, monkeypatch, code):
    def fail(*args):
        raise OSError(code, "unsupported")

    monkeypatch.setattr(fcntl, "flock", fail)
    subprocess.run([sys.executable, "-c", KILLED_RUN, tmp_path, str(code)], check=True)
    with (
        acquire_run_lock(tmp_path),
        pytest.raises(SiyaqError, match="Another run is writing"),
        acquire_run_lock(tmp_path),
    ):
        pass
