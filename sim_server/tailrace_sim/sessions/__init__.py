"""One session: a world that is served and journalled.

Start at `session.py`. A session has `seats` for its viewers and a `journal`, which the `committer`
writes to Redis. `restore` makes a stored one run.
"""
