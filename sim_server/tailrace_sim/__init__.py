"""The sim server: it hosts worlds as sessions, and serves them over gRPC.

Start at `service/server.py`, which wires the process together. The worlds themselves are
`tailrace_engine`'s. Nothing here is public: programs use the `tailrace` package.

A key press becomes a frame like this:

1. The gateway's `relay` passes it to a Join stream, which `service/join.py` reads.
2. `Session.receive` has `Seats` translate it to an engine input, and adds that to the `Journal`.
3. The `Committer` stores it in Redis. `Journal.complete` then hands it to the `TickGate`.
4. On another thread, the `Runner` passes it to `World.step`, and publishes a snapshot. In the
   engine, `features/players/` applies it to the seat, and scripts' `on_input` hooks are called.
5. That wakes each `Feed` in `streaming/`, whose `SharedStream` asks for the snapshot to be drawn.
6. A `WorkerLink` sends both to a worker, where `tailrace_render.serving.links` draws and encodes.
7. The `Feed` sends the frame down its Watch stream, and the relay passes it to the browser.
"""

__all__: list[str] = []
