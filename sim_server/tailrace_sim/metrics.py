"""What a sim server tells Prometheus. `docs/operations/monitoring.md` lists it."""

from prometheus_client import Counter, Gauge, Histogram

from tailrace_runtime.serving.monitor import DURATIONS_S

TICK_S = Histogram("tailrace_tick_seconds", "Ticks of live sessions.", buckets=DURATIONS_S)
LATENCY_S = Histogram(
    "tailrace_input_latency_seconds",
    "From receiving an input to sending the first frame that reflects it.",
    buckets=DURATIONS_S,
)
SESSIONS = Gauge("tailrace_sessions", "Sessions that this server holds.")
LOAD = Gauge("tailrace_sim_load", "The share of this server's time that live sessions take.")
TAKEOVERS = Counter("tailrace_takeovers", "Sessions taken from another server.", ["how"])

PREVIEWS = Counter("tailrace_previews", "Requests for previews.", ["outcome"])
PREVIEW_S = Histogram("tailrace_preview_seconds", "Answered previews.", buckets=DURATIONS_S)
PREVIEW_QUEUE = Gauge("tailrace_preview_queue_depth", "The cluster's unfinished previews.")
PREVIEW_CACHE = Gauge("tailrace_preview_cache_bytes", "The cluster's cached previews.")
PREVIEW_WORLDS = Counter("tailrace_preview_worlds", "Worlds started for previews.")
PREVIEW_TICKS = Counter("tailrace_preview_ticks", "Ticks run for previews.")

# A count that first appears at 1 has no increase, and so would raise no alert.
for how in "orphaned", "handed":
    TAKEOVERS.labels(how)
