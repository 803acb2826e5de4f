"""Real servers on loopback, and a line to each that a test can cut. conftest.py has their fixtures."""

import contextlib
import math
import os
import shutil
import socket
import sys
import tempfile
import threading
from pathlib import Path

from tests.helpers import eventually, free_port, lacking, run, started

PASSWORD = "Tr0ub4dor"  # of PostgreSQL's user, and S3's secret key


@contextlib.contextmanager
def postgresql_server():
    """Gives the port of a server whose user `tester` has `PASSWORD`."""
    debian_programs = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = shutil.which("initdb") or max(debian_programs, default=None)
    if initdb is None:
        lacking("PostgreSQL")
    pg_ctl = Path(initdb).with_name("pg_ctl")
    port = free_port()

    with tempfile.TemporaryDirectory() as folder:
        as_owner = {}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(folder, "postgres")
            as_owner = {"user": "postgres", "cwd": folder}

        Path(folder, "password").write_text(PASSWORD)
        data = f"{folder}/data"
        login = ["-U", "tester", "-A", "scram-sha-256", "--pwfile", f"{folder}/password"]
        run(initdb, "-D", data, *login, "-E", "UTF8", "--no-sync", **as_owner)
        server_options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        run(pg_ctl, "-D", data, "-o", server_options, "-l", f"{folder}/log", "-w", "start", **as_owner)
        try:
            yield port
        finally:
            run(pg_ctl, "-D", data, "-m", "immediate", "stop", **as_owner)


def execute(address, *statements):
    """Run statements in a database, each committed at once. Returns the rows of the last, if it has any."""
    import sqlalchemy

    engine = sqlalchemy.create_engine(address, isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool)
    with engine.connect().execution_options(no_parameters=True) as connection:
        for statement in statements:
            result = connection.exec_driver_sql(statement)
        return [tuple(row) for row in result] if result.returns_rows else None


@contextlib.contextmanager
def s3_server(log):
    """Gives the port of moto's S3 server."""
    port = free_port()
    with started(sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port, log=log) as process:
        eventually(lambda: process.poll() is not None or _listens(port))
        assert process.poll() is None, Path(log).read_text()
        yield port


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Line:
    """A TCP proxy to a port on loopback. Once cut, it drops every connection, old or new, until it is mended."""

    def __init__(self, server_port):
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = set()
        self.port = self._listener.getsockname()[1]
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def mend(self):
        self.is_cut = False
        self.cut_after()

    def cut_after(self, sent=math.inf, received=math.inf):
        """Cut the line when clients have sent, or received, so many more bytes."""
        self._bytes_left = {"sent": sent, "received": received}

    def cut(self):
        self.is_cut = True
        for end in list(self._sockets):
            _hang_up(end)

    def close(self):
        self.cut()
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):  # it is closed
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._connect, args=[client], daemon=True).start()

    def _connect(self, client):
        with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", self._server_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self._sockets |= {client, server}
            answers = threading.Thread(target=self._forward, args=[server, client, "received"], daemon=True)
            answers.start()
            self._forward(client, server, "sent")
            answers.join()
            self._sockets -= {client, server}

    def _forward(self, origin, destination, direction):
        with contextlib.suppress(OSError):
            while not self.is_cut and (block := origin.recv(65536)):
                self._bytes_left[direction] -= len(block)
                if self._bytes_left[direction] < 0:
                    self.cut()
                elif not self.is_cut:
                    destination.sendall(block)
        _hang_up(origin)
        _hang_up(destination)


def _hang_up(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
