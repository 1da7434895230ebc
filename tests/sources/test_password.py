import os
import subprocess
import sys
from pathlib import Path

import pytest

from siyaq.errors import SiyaqError
from siyaq.sources import password
from siyaq.sources.password import (
    KEY_PASSWORD_VARIABLE,
    PASSWORD_VARIABLE,
    read_password,
    reject_inline_password,
    withhold_password,
)


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch):
    """Remove `os.memfd_create`, and undo the changes of `withhold_password` after the test."""
    monkeypatch.delattr(os, "memfd_create", raising=False)
    for variable in (PASSWORD_VARIABLE, KEY_PASSWORD_VARIABLE):
        for name in (variable, f"{variable}_DESCRIPTOR"):
            monkeypatch.setenv(name, "")  # `delenv` alone does not track an unset variable
            monkeypatch.delenv(name)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout


@pytest.mark.parametrize("variable", [PASSWORD_VARIABLE, KEY_PASSWORD_VARIABLE])
def test_withhold_password_moves_it_from_environment_to_unlinked_file(variable, monkeypatch):
    monkeypatch.setenv(variable, "secret سر")
    withhold_password()
    withhold_password()
    assert b"secret" not in subprocess.run(["env"], capture_output=True, check=True).stdout
    assert read_password(variable) == "secret سر".encode()
    status = Path(os.environ[f"{variable}_DESCRIPTOR"]).stat()
    assert status.st_dev == Path("/dev/shm").stat().st_dev
    assert status.st_nlink == 0
    assert status.st_mode & 0o077 == 0


def test_withheld_password_authenticates_repeatedly_in_child_processes(database):
    database.execute("CREATE TABLE posts SELECT 'oil' AS text")
    withhold_password()
    code = f"""
from siyaq.sources.documents import read_batches
for _ in range(2):
    print(*map(len, read_batches({{"url": {database.url!r}}})))
"""
    assert [run_python(code), run_python(code)] == [b"1\n1\n"] * 2


def test_withhold_password_without_password_changes_nothing():
    original_environment = dict(os.environ)
    withhold_password()
    assert os.environ == original_environment
    assert read_password() == b""


def test_withhold_password_without_shared_memory_raises(tmp_path, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "secret")
    monkeypatch.setattr(password, "SHARED_MEMORY_DIRECTORY", str(tmp_path / "missing"))
    with pytest.raises(SiyaqError, match="Cannot store the database password"):
        withhold_password()


def test_read_password_after_workflow_process_exits_raises(tmp_path, monkeypatch):
    monkeypatch.setenv(f"{PASSWORD_VARIABLE}_DESCRIPTOR", str(tmp_path / "closed"))
    with pytest.raises(SiyaqError, match="must run on the submitting host"):
        read_password()


@pytest.mark.parametrize("option", ["ssl_key_password", "ssl-passphrase", "sslpassword"])
def test_reject_inline_password_covers_tls_key(option):
    with pytest.raises(SiyaqError, match=KEY_PASSWORD_VARIABLE) as raised:
        reject_inline_password({"url": f"mysql://reader@127.0.0.1/wisdom?{option}=secret"})
    assert "secret" not in str(raised.value)
