"""A relay on loopback that behaves as a slow, distant or silently broken link."""

import contextlib
import math
import queue
import socket
import socketserver
import threading
import time
from typing import Self

_PACKET_BYTES = 1500
_READ_BYTES = 1 << 16


class Shaper(socketserver.ThreadingTCPServer):
    """Its queue has no bound, as in the worst of routers. Settings may change at any time."""

    daemon_threads = True

    def __init__(self, target: str, bits_per_s: float = math.inf, round_trip_s: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.bits_per_s, self.round_trip_s = bits_per_s, round_trip_s
        self.passing = threading.Event()
        """While it is clear nothing gets through, not even the end of a connection."""
        self.passing.set()
        self.target = target

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.passing.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, near: socket.socket, address: object) -> None:
        host, _, port = self.target.rpartition(":")
        with contextlib.suppress(OSError), socket.create_connection((host, int(port))) as far:
            upward = threading.Thread(target=self._carry, args=[near, far], daemon=True)
            upward.start()
            self._carry(far, near)
            upward.join()

    def _carry(self, source: socket.socket, sink: socket.socket) -> None:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        arrived: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

        def receive() -> None:
            with contextlib.suppress(OSError):
                while data := source.recv(_READ_BYTES):
                    arrived.put((time.monotonic(), data))
            arrived.put((0, b""))

        threading.Thread(target=receive, daemon=True).start()
        free_at_s = 0.0
        with contextlib.suppress(OSError):
            while (item := arrived.get())[1]:
                arrived_at_s, data = item
                step = len(data) if self.bits_per_s == math.inf else _PACKET_BYTES
                for start in range(0, len(data), step):
                    packet = data[start : start + step]
                    free_at_s = max(free_at_s, arrived_at_s) + len(packet) * 8 / self.bits_per_s
                    time.sleep(max(free_at_s + self.round_trip_s / 2 - time.monotonic(), 0))
                    self.passing.wait()
                    sink.sendall(packet)
        self.passing.wait()
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
