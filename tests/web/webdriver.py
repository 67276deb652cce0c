"""The system's Firefox and WebKit, each under its own remote control.

Playwright drives only builds of its own, and Selenium needs geckodriver, which Debian lacks.
"""

import contextlib
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import pytest
from websockets.sync.client import connect

from tests.waiting import attempts

_START_S = 60
_FIREFOX_PREFERENCES = {"network.dns.disabled": True, "dom.ipc.processPrelaunch.enabled": False}


@dataclass(frozen=True)
class Window:
    open: Callable[[str], object]
    evaluate: Callable[[str], Any]
    """The value of an expression, by way of JSON."""
    perform: Callable[[dict[str, Any]], object]
    """The actions of one input source, in WebDriver's form."""


@contextlib.contextmanager
def firefox(folder: Path) -> Iterator[Window]:
    """By WebDriver BiDi, which it speaks itself."""
    lines = [f'user_pref("{key}", {json.dumps(it)});' for key, it in _FIREFOX_PREFERENCES.items()]
    (folder / "user.js").write_text("\n".join(lines))
    options = "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", str(folder)
    size = {"MOZ_HEADLESS_WIDTH": "640", "MOZ_HEADLESS_HEIGHT": "480"}
    with _running(folder, _program("firefox-esr"), *options, "about:blank", **size) as log:
        address = _await_logged(log, r"WebDriver BiDi listening on (\S+)\n")
        with connect(f"{address}/session", proxy=None, open_timeout=_START_S) as link:
            numbers = itertools.count()

            def call(method: str, **params: object) -> Any:
                link.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
                answer = json.loads(link.recv(_START_S))
                assert answer["type"] == "success", answer
                return answer["result"]

            def evaluate(expression: str) -> Any:
                text, target = f"JSON.stringify({expression})", {"context": tab}
                answer = call("script.evaluate", expression=text, target=target, awaitPromise=False)
                assert answer["type"] == "success", answer
                return json.loads(answer["result"]["value"])

            call("session.new", capabilities={})
            tab = call("browsingContext.getTree")["contexts"][0]["context"]
            yield Window(
                lambda url: call("browsingContext.navigate", context=tab, url=url, wait="complete"),
                evaluate,
                lambda source: call("input.performActions", context=tab, actions=[source]),
            )


@contextlib.contextmanager
def webkit(folder: Path) -> Iterator[Window]:
    """WebKitGTK, by WebDriver. It has no headless mode, and so gets a display of its own."""
    driver = _program("WebKitWebDriver")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with contextlib.ExitStack() as stack:
        screen = "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24"
        log = stack.enter_context(_running(folder, _program("Xvfb"), *screen))
        display = ":" + _await_logged(log, r"(?m)^(\d+)\n")
        variables = {"DISPLAY": display, "GDK_BACKEND": "x11"}
        stack.enter_context(_running(folder, driver, f"--port={port}", **variables))
        http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=_START_S, trust_env=False)
        stack.enter_context(http)
        for _ in attempts(_START_S):
            with contextlib.suppress(httpx.ConnectError):
                http.get("/status")
                break

        def call(path: str, **body: object) -> Any:
            response = http.post(path, json=body)
            assert response.is_success, response.text
            return response.json()["value"]

        session = "/session/" + call("/session", capabilities={})["sessionId"]
        yield Window(
            lambda url: call(f"{session}/url", url=url),
            lambda text: call(f"{session}/execute/sync", script=f"return ({text})", args=[]),
            lambda source: call(f"{session}/actions", actions=[source]),
        )


def _program(name: str) -> str:
    return shutil.which(name) or pytest.skip(f"no {name}; on Debian, `make setup-dev` installs it")


@contextlib.contextmanager
def _running(home: Path, *command: str, **variables: str) -> Iterator[Path]:
    """Gives its log. Its children end with it."""
    log = home / f"{Path(command[0]).name}.log"
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **variables}
    with log.open("w") as file:
        process = subprocess.Popen(
            command, env=environment, stdout=file, stderr=file, start_new_session=True
        )
    try:
        yield log
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _await_logged(log: Path, pattern: str) -> str:
    for _ in attempts(_START_S):
        if found := re.search(pattern, log.read_text()):
            return found[1]
    pytest.fail(f"it did not start: {log.read_text()}")
