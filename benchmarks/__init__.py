"""`make bench` runs these. `docs/performance.md` has their methods and figures."""
