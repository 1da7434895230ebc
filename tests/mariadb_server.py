"""Fixtures that run MariaDB and MySQL servers on the loopback interface."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pymysql
import pytest

PASSWORD = "p@ss/wörd:%40#سر"
STARTUP_TIMEOUT = 120  # seconds


@dataclass
class MysqlServer:
    root_connection: pymysql.Connection
    port: int

    def execute(self, statement, *parameters):
        """Execute `statement` as root, and return its rows."""
        with self.root_connection.cursor() as cursor:
            cursor.execute(statement, parameters or None)
            return cursor.fetchall()

    def create_user(self, name, requirement="NONE"):
        self.execute(f"CREATE USER {name}@'%%' IDENTIFIED BY %s REQUIRE {requirement}", PASSWORD)
        self.execute(f"GRANT ALL ON wisdom.* TO {name}@'%'")

    def get_url(self, user="reader", host="127.0.0.1"):
        return f"mysql+pymysql://{user}@{host}:{self.port}/wisdom"


@contextmanager
def run_mariadb(*server_options):
    """Yield a server with the user "reader", on a free port, with a temporary data directory."""
    executable = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not executable:
        pytest.skip("requires the MariaDB server, mariadbd")
    install_command = ["mariadb-install-db", "--auth-root-authentication-method=normal"]
    install_command += ["--skip-test-db"]
    options = ["--innodb-log-file-size=8M"]
    with _run_server(executable, install_command, options, server_options) as server:
        yield server


@contextmanager
def run_mysql():
    """Like `run_mariadb`, for the executable that the environment variable MYSQLD names."""
    if not (executable := os.environ.get("MYSQLD")):
        pytest.skip("requires MySQL 9: set MYSQLD to the path of its mysqld")
    options = ["--innodb-redo-log-capacity=8M", "--skip-log-bin", "--performance-schema=OFF"]
    install_command = [executable, "--initialize-insecure"]
    with _run_server(executable, install_command, options, ["--mysqlx=OFF"]) as server:
        yield server


@contextmanager
def _run_server(executable, install_command, common_options, server_options):
    with tempfile.TemporaryDirectory() as directory:  # pytest's paths are too long for a socket
        options = ["--no-defaults", f"--datadir={directory}/data", f"--user={getpass.getuser()}"]
        options += [f"--tmpdir={directory}", *common_options]
        installer, *install_options = install_command
        subprocess.run([installer, *options, *install_options], check=True, capture_output=True)
        port, socket_path, log_path = find_free_port(), f"{directory}/socket", f"{directory}/log"
        options += [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={socket_path}"]
        options += [f"--log-error={log_path}", *server_options]
        with subprocess.Popen([executable, *options]) as process:
            try:
                wait_for_server(process, Path(socket_path).exists, Path(log_path))
                with pymysql.connect(
                    unix_socket=socket_path, user="root", autocommit=True, ssl_disabled=True
                ) as root_connection:
                    server = MysqlServer(root_connection, port)
                    server.create_user("reader")
                    yield server
            finally:
                process.kill()


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_server(process, is_ready, log_path):
    deadline = time.monotonic() + STARTUP_TIMEOUT
    while not is_ready():
        assert process.poll() is None, log_path.read_text()
        assert time.monotonic() < deadline, log_path.read_text()
        time.sleep(0.05)


@pytest.fixture(scope="session")
def mariadb_server():
    """Yield a server without TLS."""
    with run_mariadb("--skip-ssl") as server:
        yield server


@pytest.fixture(scope="session")
def mysql_server():
    with run_mysql() as server:
        yield server


@pytest.fixture
def database(mariadb_server, monkeypatch):
    """Return an empty database on the MariaDB server."""
    return create_database(mariadb_server, monkeypatch)


def create_database(server, monkeypatch):
    """Return an empty database's `url` and `password`, and `execute` to run statements as root."""
    server.execute("DROP DATABASE IF EXISTS wisdom")
    server.execute("CREATE DATABASE wisdom CHARACTER SET utf8mb4")
    server.execute("USE wisdom")
    server.execute("SET sql_mode = '', time_zone = '+00:00'")
    monkeypatch.setenv("SIYAQ_DB_PASSWORD", PASSWORD)
    return SimpleNamespace(url=server.get_url(), password=PASSWORD, execute=server.execute)
