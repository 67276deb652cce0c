"""Saving the sessions of a test that fails."""

import contextlib
from collections.abc import Callable, Iterator

import pytest

from tailrace._blocking import Client
from tailrace._errors import Error, NotFound
from tailrace.testing._failures import failures_folder


@contextlib.contextmanager
def keeping_recordings(client: Client, report: Callable[[str], None]) -> Iterator[None]:
    """If the block fails, write a recording of each session that the client made."""
    roster = client._inner._roster
    roster.unwound = {}
    try:
        yield
    except (Exception, pytest.fail.Exception):
        lines = []
        for session_id in roster.made:
            path = failures_folder() / f"{session_id}.trec"
            try:
                if session_id in roster.unwound:
                    path.write_bytes(roster.unwound[session_id])
                else:
                    client.session(session_id).save(path)
                lines.append(f"tailrace replay {path}")
            except NotFound:
                pass  # the test closed it itself
            except Error as error:
                lines.append(f"session {session_id} could not be saved: {error}")
        report("\n".join(lines))
        raise
