"""The guides' YAML, including what no opening example runs."""

import re
from pathlib import Path

import pytest

from tailrace_scene.core.problems import SceneError
from tailrace_scene.readers.scene_file import SceneFile
from tests.docs.pages import GUIDES

# A part of a scene may lack files and names, and may not be from its top level.
_WRONG = re.compile(r"^s\.yaml:\d+: \S+: (?:unknown (?:value|key|kind)|must be).*", re.MULTILINE)


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guides_scenes_have_no_unknown_key_or_wrong_value(page):
    wrong = []
    for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL):
        if "..." not in block:
            text = block if "format: 1" in block else f"format: 1\n{block}"
            try:
                SceneFile(Path("s.yaml"), text.encode()).scene(None)
            except SceneError as error:
                wrong += _WRONG.findall(str(error))
    assert wrong == []
