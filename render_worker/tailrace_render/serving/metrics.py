"""What a worker tells Prometheus. `docs/operations/monitoring.md` lists it."""

from prometheus_client import Counter, Gauge, Histogram

from tailrace_runtime.serving.monitor import DURATIONS_S

FRAME_S = Histogram(
    "tailrace_frame_seconds", "Drawing and encoding a session's frame.", buckets=DURATIONS_S
)
STREAMS = Gauge("tailrace_streams", "Streams that this worker encodes.")
LOAD = Gauge("tailrace_worker_load", "The share of this worker's time that sessions' frames take.")
GL_OBJECTS = Gauge("tailrace_gl_objects", "Shaders and textures that it holds.")
CHILD_DRAWS = Counter("tailrace_child_draws", "Frames and previews' frames drawn by its children.")
NVENC_FAILURES = Counter("tailrace_nvenc_failures", "Streams that fell back from NVENC to x264.")
JOBS = Counter("tailrace_preview_jobs", "Previews that it has worked on.", ["outcome"])
ADOPTED = Counter("tailrace_preview_takeovers", "Previews taken from a worker that fell silent.")
