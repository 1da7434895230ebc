"""A PostgreSQL server on the loopback interface."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pg8000.native
import pytest
from mariadb_server import PASSWORD, find_free_port, wait_for_server


@dataclass
class PostgresqlServer:
    root_connection: pg8000.native.Connection
    port: int
    socket_directory: Path

    def execute(self, statement):
        """Execute `statement` as the superuser, and return its rows."""
        return self.root_connection.run(statement)

    def get_url(self, user="reader", host="127.0.0.1"):
        return f"postgresql://{user}@{host}:{self.port}/postgres"


@contextmanager
def run_postgresql(certificate_directory=None):
    """Yield a server with the users "reader", "certified" and "cleartext", who may all write.

    It offers TLS if given the directory that `write_certificates` filled.
    """
    debian_directories = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *debian_directories]))
    if not initdb:
        pytest.skip("requires the PostgreSQL server, with initdb")
    owner = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as directory_name:
        directory, port = Path(directory_name), find_free_port()
        data_directory, log_path = directory / "data", directory / "log"
        settings = {"port": port, "listen_addresses": "127.0.0.1", "fsync": "off"}
        settings |= {"unix_socket_directories": directory, "hba_file": directory / "hba.conf"}
        rules = ["local all admin trust", "local all all scram-sha-256"]
        rules += ["host all cleartext 127.0.0.1/32 password"]
        if certificate_directory:
            files = {"ca": "ca.pem", "cert": "server.pem", "key": "server.key"}
            for name, file in files.items():
                settings[f"ssl_{name}_file"] = shutil.copy(certificate_directory / file, directory)
            settings["ssl"] = "on"
            rules += ["hostssl all certified 127.0.0.1/32 scram-sha-256 clientcert=verify-ca"]
        rules += ["host all reader 127.0.0.1/32 scram-sha-256"]
        (directory / "hba.conf").write_text("\n".join(rules))
        for path in (directory, *directory.iterdir()):
            path.chmod(0o700 if path.is_dir() else 0o600)
            if owner:
                shutil.chown(path, owner)
        process_options = {"user": owner, "cwd": directory}
        command = [initdb, "--username=admin", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [*command, data_directory], check=True, capture_output=True, **process_options
        )
        command = [Path(initdb).resolve().with_name("postgres"), "-D", data_directory]
        command += [f"--{name}={value}" for name, value in settings.items()]
        with (
            log_path.open("w") as log,
            subprocess.Popen(command, stderr=log, **process_options) as process,
        ):
            try:
                wait_for_server(
                    process, lambda: "ready to accept" in log_path.read_text(), log_path
                )
                with pg8000.native.Connection(
                    "admin", database="postgres", unix_sock=f"{directory}/.s.PGSQL.{port}"
                ) as root_connection:
                    for user in ("reader", "certified", "cleartext"):
                        root_connection.run(
                            f"CREATE USER {user} PASSWORD {pg8000.native.literal(PASSWORD)} "
                            "IN ROLE pg_read_all_data, pg_write_all_data"
                        )
                    yield PostgresqlServer(root_connection, port, directory)
            finally:
                process.send_signal(signal.SIGQUIT)  # unlike SIGKILL, this also stops its children
