"""Serving live frames with the worker's one Renderer.

Start at `links`, where sim servers ask for a session's frames, which a `stream_pipeline` draws
and a `stream_encoder` encodes. A draw that would pass its `time_budget` goes to one of the
`children`. `frame_scheduler` fits previews between frames, and `gl_watchdog` ends a worker that
can no longer draw.
"""
