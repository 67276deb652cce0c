"""A relay on loopback whose connections can be cut."""

import contextlib
import select
import socket
import socketserver
import threading
from typing import Self


class Cuttable(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target: str) -> None:
        """`target` is host:port, or the path of a Unix socket."""
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self._target = target
        self._open: set[socket.socket] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.cut()
        self.server_close()

    def cut(self) -> None:
        for near in list(self._open):
            with contextlib.suppress(OSError):
                near.shutdown(socket.SHUT_RDWR)

    def finish_request(self, near: socket.socket, address: object) -> None:
        self._open.add(near)
        with contextlib.suppress(OSError), self._connect() as far:
            near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([near, far], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    break
                (far if source is near else near).sendall(data)
        self._open.discard(near)

    def _connect(self) -> socket.socket:
        if self._target.startswith("/"):
            far = socket.socket(socket.AF_UNIX)
            far.connect(self._target)
            return far
        host, _, port = self._target.rpartition(":")
        far = socket.create_connection((host, int(port)))
        far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return far
