"""Published flows as ordinary scenes. Benchmarks run them in full, and tests run them small."""
