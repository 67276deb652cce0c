# Prometheus rules. docs/operations/monitoring.md has the metrics.
groups:
  - name: tailrace
    rules:
      - alert: TailraceRedisDown
        expr: min(tailrace_redis_up) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: A Redis primary takes no writes, so its sessions are paused.
      - alert: TailraceRedisFilling
        expr: max(tailrace_redis_memory_share) > 0.75
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: New scenes and sessions are refused from 85% of a primary's maxmemory.
      - alert: TailraceRedisLostWrites
        expr: sum(increase(tailrace_redis_repairs_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Redis lost writes. Journals were repaired, but saves or scores may be missing.
      - alert: TailraceNoSimServer
        expr: absent(tailrace_sim_load)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No sim server is running, or none can be scraped.
      - alert: TailraceNoWorker
        expr: absent(tailrace_worker_load)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No render worker is running, or none can be scraped.
      - alert: TailraceSimServersFull
        expr: avg(tailrace_sim_load) > 0.75
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Sim servers have little room for new sessions, or for a lost server's.
      - alert: TailraceWorkersFull
        expr: avg(tailrace_worker_load) > 0.75
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Render workers have little room for new streams.
      - alert: TailraceSessionsOrphaned
        expr: sum(increase(tailrace_takeovers_total{how="orphaned"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A sim server died or froze, and others took its sessions.
      - alert: TailraceSlowPlay
        expr: histogram_quantile(0.95, sum by (le) (rate(tailrace_input_latency_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One input in twenty takes over 250 ms to show.
      - alert: TailraceCallsFailing
        expr: sum(rate(tailrace_call_failures_total{code=~"INTERNAL|UNKNOWN|UNAVAILABLE"}[5m])) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Calls are failing through no fault of their callers.
      - alert: TailracePreviewsRefused
        expr: sum(rate(tailrace_previews_total{outcome="refused"}[5m])) / sum(rate(tailrace_previews_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of previews are refused. Add preview workers.
