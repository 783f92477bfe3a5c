"""Tell whether grandchildren still live: each holds a connection to the test, which closes when it dies."""

import socket
from contextlib import suppress


class Witness:
    def __init__(self):
        self._server = socket.create_server(("127.0.0.1", 0))
        self._children = []
        child = (
            f"import os, socket; line = socket.create_connection({self._server.getsockname()!r}); "
            "os.write(1, b'.'); line.recv(1)"
        )
        # One line of Python. The grandchild inherits stderr, and has connected when the line ends.
        self.leave_a_child = (
            "import subprocess, sys; "
            f"subprocess.Popen([sys.executable, '-c', {child!r}], stdout=subprocess.PIPE).stdout.read(1)"
        )
        self.hang = f"{self.leave_a_child}; import time; time.sleep(120)"

    def await_children(self, number):
        self._server.settimeout(30)
        while len(self._children) < number:
            self._children.append(self._server.accept()[0])

    def all_ended(self, at_least=0):
        self.await_children(at_least)
        self._server.setblocking(False)
        with suppress(BlockingIOError):
            while True:
                self._children.append(self._server.accept()[0])
        for child in self._children:
            child.settimeout(30)
            with suppress(ConnectionResetError):
                assert child.recv(1) == b""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for connection in (self._server, *self._children):
            connection.close()
