"""The system's Chromium under Playwright, or else Playwright's own."""

import contextlib
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, expect, sync_playwright

from tests.web.stage import PATIENCE_S

# The first draws no browser round a page, and so opens one in a third of the time.
_PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@contextlib.contextmanager
def launched_chromium() -> Iterator[Browser]:
    """Playwright keeps an event loop running on this thread, so no test may start one meanwhile."""
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)
