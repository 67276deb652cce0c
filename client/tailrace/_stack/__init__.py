"""A whole cluster as child processes of this one, for `tailrace up` and `tailrace.testing`."""
