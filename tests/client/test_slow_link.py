"""Large messages on a slow link, where a ping waits behind them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

import tailrace
from benchmarks.shaper import Shaper


def noisy_scene(folder, name, seed):
    """Its picture does not compress, and takes 3 MiB."""
    pixels = np.random.default_rng(seed).integers(256, size=(1024, 1024, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(folder / f"{name}.png")
    path = folder / f"{name}.yaml"
    path.write_text(f"format: 1\nname: {name}\nentities:\n- sprite: {{image: {name}.png}}\n")
    return path


def test_3_mib_go_up_and_come_down_at_2_mbit_a_second(client, tailrace_address, tmp_path):
    stored = client.put_scene(noisy_scene(tmp_path, "coming", 1))
    session = client.create_session(stored, mode="stepped")
    with (
        Shaper(tailrace_address, bits_per_s=2e6) as link,
        tailrace.connect(link.address, retry_s=0) as sender,
        tailrace.connect(link.address, retry_s=0) as receiver,
        ThreadPoolExecutor(1) as thread,
    ):
        sent = thread.submit(sender.put_scene, noisy_scene(tmp_path, "going", 2))
        receiver.session(session.id).save(tmp_path / "run.trec")
        assert sent.result().revision == client.scene("going").revision
    assert (tmp_path / "run.trec").stat().st_size > 3 << 20
