"""Uses a cluster by its one public address, as the SDK and as a browser, and prints what it saw.

Usage: python -m tests.deploy.visitor ADDRESS CA_FILE, with TAILRACE_TOKEN
"""

import json
import os
import ssl
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

import grpc
import numpy as np
from PIL import Image

import tailrace
from tests.tls_socket import exchange

SCENE = {
    "format": 1,
    "name": "drop",
    "background": "#0000ff",
    "entities": [{"name": "ball", "shape": {"kind": "circle", "radius": 1}, "body": {}}],
}
VIEW = tailrace.Viewport(64, 48)


def watch_as_a_browser(link, trust):
    origin, _, rest = link.partition("/session/")
    session_id, _, ticket = rest.partition("#ticket=")
    view = {"viewport": {"width": 64, "height": 48}}
    start = {"sessionId": session_id, "view": view, "encoding": "ENCODING_JPEG"}
    url, protocols = f"{origin.replace('https', 'wss')}/api/stream", ["tailrace", ticket]
    *_, message = exchange(
        url,
        trust,
        [f"watch {json.dumps({'start': start})}"],
        lambda answer: isinstance(answer, bytes) or answer.startswith("error"),
        origin=origin,
        subprotocols=protocols,
    )
    assert isinstance(message, bytes), message
    return message


def upload_past_a_mebibyte(client):
    """That is nginx's default limit, for all that a stream's client ever sends."""
    noise = np.random.default_rng(0).integers(0, 256, (768, 768, 3), np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(noise).save(Path(folder) / "noise.png")
        scene = {"format": 1, "name": "noise", "entities": [{"sprite": {"image": "noise.png"}}]}
        (file := Path(folder) / "noise.json").write_text(json.dumps(scene))
        return client.put_scene(file).name


def status_of(address, authority, method):
    """With no token. Only a sim server would ask for one."""
    credentials = grpc.ssl_channel_credentials(authority)
    with grpc.secure_channel(address.removeprefix("https://"), credentials) as channel:
        try:
            channel.unary_unary(method)(b"", timeout=30)
        except grpc.RpcError as failure:
            return failure.code().name


def main(address, ca_file):
    trust = ssl.create_default_context(cafile=ca_file)
    with tailrace.connect(address, token=os.environ["TAILRACE_TOKEN"], tls_ca=ca_file) as client:
        scene = client.put_scene(SCENE)
        session = client.create_session(scene)
        viewer = session.join(VIEW)
        viewer.key_down("KeyA")
        frame = next(frame for frame in viewer.frames() if frame.input_sequence)
        link = session.link()
        signed_url = client.preview_url(scene, VIEW, tick=3, format="jpeg")
        seen = {
            "session": session.id,
            "frame": frame.pixels[0, 0].tolist(),
            "preview": client.preview(scene, VIEW, tick=5).pixels[0, 0].tolist(),
            "image": urlopen(signed_url, context=trust).headers["content-type"],
            "page": urlopen(link, context=trust).status,
            "large upload": upload_past_a_mebibyte(client),
            "browser got a JPEG": b"\xff\xd8\xff" in watch_as_a_browser(link, trust),
        }
        # Some proxies hold back a stream's end until its client next writes.
        closed = client.create_session(scene)
        idle = closed.watch(VIEW)
        with tailrace.connect(address, tls_ca=ca_file) as other:
            other.session(closed.id).close()
        try:
            idle.receive(timeout_s=20)
        except tailrace.Error as error:
            seen["idle stream ends with"] = type(error).__name__
    authority = Path(ca_file).read_bytes()
    seen["public"] = status_of(address, authority, "/tailrace.v1.SceneService/ListScenes")
    seen["internal"] = status_of(address, authority, "/tailrace.internal.HandoverService/Prepare")
    print(json.dumps(seen))


if __name__ == "__main__":
    main(*sys.argv[1:])
