"""A session's past: the stored formats, what is kept of them, recordings, and replay."""
