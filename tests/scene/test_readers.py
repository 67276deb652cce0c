import codecs
import json
import re
import zipfile
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from tailrace_cli.sources import EXAMPLES, registry_with
from tailrace_scene.core import limits
from tailrace_scene.core.problems import SceneError
from tailrace_scene.readers.bundle import pack_bundle, scene_document
from tailrace_scene.readers.scene_file import SceneFile
from tailrace_scene.readers.validate import validate_scene
from tailrace_scene.readers.yaml_data import read_yaml

CLEAN = """\
format: 1
name: bäck
entities:
  - name: ball
    position: [1, -2.5]
    shape: {kind: circle, radius: 0.1}
"""


def read(content, name="s.yaml", scripts=None):
    content = content.encode() if isinstance(content, str) else content
    return SceneFile(Path(name), content).scene(scripts)


def refusal(content, name="s.yaml", scripts=None):
    with pytest.raises(SceneError) as caught:
        read(content, name, scripts)
    return str(caught.value)


@pytest.mark.parametrize("keys", ["kind: text, text: Hi", "kind: image, image: a.png"])
@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ("anchor: top_left", "8: screens[0].elements[0].anchor: unknown value"),
        ("ancor: top", '8: screens[0].elements[0]: unknown key "ancor"'),
        ("children: [{kind: text, text: []}]", "8: screens[0].elements[0].children[0].text: must"),
    ],
)
def test_a_mistake_in_an_element_is_not_put_on_the_key_named_as_its_kind(keys, wrong, said):
    element = "\n        ".join([*keys.split(", "), "name: it", wrong])
    assert said in refusal(f"format: 1\nscreens:\n  - name: s\n    elements:\n      - {element}\n")


def test_every_mistake_is_reported_at_once_with_its_line_and_key():
    text = """\
format: 1
camera: {fit: contian}
entities:
  - shape: {kind: circle, radius: .nan}
  - layer: obstacle
    shape:
      kind: box
      size: [1, 0]
      corner_raduis: 0.1
  - color: #ff8800
layers: {obstacles: 1}
scripts: [{use: Garb}, {use: Stir, params: {raduis: 1}}]
"""
    assert refusal(text, scripts=registry_with(None).classes).splitlines() == [
        's.yaml:2: camera.fit: unknown value "contian"; did you mean "contain"?',
        "s.yaml:4: entities[0].shape.radius: must be a finite number, not nan",
        's.yaml:5: entities[1].layer: unknown layer "obstacle"; did you mean "obstacles"?',
        "s.yaml:8: entities[1].shape.size[1]: must be above 0, not 0",
        's.yaml:9: entities[1].shape: unknown key "corner_raduis"; did you mean "corner_radius"?',
        "s.yaml:10: entities[2].color: has no value; YAML reads # as a comment, "
        'so write "#ff8800" in quotes',
        's.yaml:12: scripts[0].use: unknown script "Garb"; did you mean "Grab"? '
        "(register yours with --scripts)",
        's.yaml:12: scripts[1].params: unknown parameter "raduis"; did you mean "radius"?',
    ]


def test_a_misspelt_key_is_not_also_said_to_be_missing():
    assert refusal("format: 1\nentities: [{shape: {kind: circle, raduis: 1}}]") == (
        's.yaml:2: entities[0].shape: unknown key "raduis"; did you mean "radius"?'
    )


def test_an_authors_own_data_may_have_any_key_bare():
    (entity,) = read("format: 1\nentities:\n- properties:\n    body:").entities
    assert entity.properties == {"body": None}


def test_lighting_is_on_when_it_is_empty_and_off_when_it_is_null():
    assert read("format: 1\nlighting: {}").lighting is not None
    assert read("format: 1\nlighting: null").lighting is None


GRID = "cells: [8, 8], rect: [0, 0, 1, 1]"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("entities: [{shape: {kind: circle, radius: -1}}]", "must be above 0"),
        ("entities: [{position: [.inf, 0]}]", "finite"),
        ("entities: [{position: [1]}]", "position: is too short"),
        ("entities: [{position: [1, 2, 3]}]", "at most 2 items"),
        ("entities: [{rotation_deg: true}]", "must be a number, not true"),
        ("entities: [{rotation_deg: '1,5'}]", 'not the text "1,5"'),
        ("entities: [{shape: {kind: cirlce}}]", 'did you mean "circle"'),
        ("entities: [{shape: {radius: 1}}]", '"kind" is missing'),
        ("entities: [{shape: {kind: box, size: [1, 1], corner_radius: 1}}]", "half of the shorter"),
        ("entities: [{collider: {}}]", "needs a shape"),
        ("entities: [{body: {mass: 1, density: 1}}]", "not both"),
        ("entities: [{body: {carried_by: oil}}]", 'unknown fluid "oil"'),
        ("entities: [{name: a}, {name: a}]", 'named "a"'),
        ("entities: [{name: a/b}]", "have no /"),
        ("entities: [{children: [{colour: red}]}]", 'children[0]: unknown key "colour"; did you'),
        ("background: blurple", "not a CSS colour"),
        ("layers: {a: 1, b: 1}", "both layer 1"),
        ("layers: {a: 16}", "at most 15"),
        ("tick_hz: 0", "at least 1"),
        ("name: a\nname: b", 's.yaml:3: the key "name" is given twice'),
        ("lighting:\ntick_hz: 30", 's.yaml:2: the key "lighting" has no value; write {}'),
        (f"fields: {{f: {{{GRID}, draw: }}}}", 'the key "draw" has no value'),
        ("entities:\n- children:\n  - body:", 's.yaml:4: the key "body" has no value'),
        ("camera:\n\theight: 1", "has a tab"),
        ("name:\xa0a\ntick_hz: 30", "no-break space"),
        ("---\nformat: 1", "second YAML document"),
        ("name: !!python/name:os.system ''", "not Python objects"),
        ("name: &a [*a]", "names no anchor"),
        (f"fields: {{f: {{{GRID}, distanse: 1}}}}", 'did you mean "distance"'),
        ("fields: {f: {cells: [9999, 8], rect: [0, 0, 1, 1]}}", "at most 4096"),
        ("fluids: {w: {cells: [8, 8], rect: [1, 0, 0, 1]}}", "x1 above x0"),
        ("fluids: {w: {cells: [8, 8], rect: [0, 0, 2, 1]}}", "use cells: [16, 8]"),
        (f"fluids: {{w: {{{GRID}, obstacles: f}}}}", 'unknown field "f"'),
        (
            f"fields: {{f: {{{GRID}, distance: {{layers: [default]}}}}}}\n"
            "fluids: {w: {cells: [4, 4], rect: [0, 0, 1, 1], obstacles: f}}",
            "same cells and rect",
        ),
        ("fluids: {a: &f {cells: [4096, 4096], rect: [0, 0, 1, 1]}, b: *f}", "cells in all"),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(line, cause):
    assert cause in refusal(f"format: 1\n{line}\n")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "s.yaml", "is empty"),
        ("name: a", "s.yaml", 'start the scene with "format: 1"'),
        ("format: 2", "s.yaml", "reads format 1, not 2"),
        (CLEAN.encode("cp1252"), "s.yaml", "s.yaml:2: not UTF-8"),
        ('{"format": 1,\n}', "s.json", "s.json:2: not valid JSON: a comma comes before"),
        ('{// one\n"format": 1}', "s.json", "JSON has no comments"),
        ('{"format": 1,\n\t"tick_hz": NaN}', "s.json", "s.json:2: tick_hz: must be a finite"),
        (b"PK\x03\x04 cut", "s.tbundle", "not a whole bundle"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(content, name, cause):
    assert cause in refusal(content, name)


AS_JSON = json.dumps(YAML(typ="safe").load(CLEAN), indent="\t", ensure_ascii=False)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(), "s.yaml"),
        (CLEAN.encode("utf-16"), "s.YML"),
        ("---\n" + CLEAN.replace("0.1", "1e-1").replace("[1,", "[+1.0,") + "...\n", "s.yaml"),
        (CLEAN + "    scale: [1, 1]  # the default\ntick_hz: 60", "s.yaml"),
        (AS_JSON.encode("utf-8-sig"), "s.json"),
        (AS_JSON.encode("utf-16"), "s.JSON"),
        (pack_bundle(read(CLEAN)), "s.tbundle"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_revision(content, name):
    assert scene_document(read(content, name)) == scene_document(read(CLEAN))


@pytest.mark.parametrize("typed", ["000", "1.10", "+5", "1_000", "0x1F", "1e3", ".5", "12"])
def test_a_number_that_is_shown_as_text_stays_as_it_was_typed(typed):
    scene = read(
        f"format: 1\nentities: [{{text: {typed}}}]\n"
        f"screens: [{{name: hud, elements: [{{name: score, kind: text, text: {typed}}}]}}]"
    )
    (entity,), (label,) = scene.entities, scene.screens[0].elements
    assert entity.text.text == label.text == typed


@pytest.mark.parametrize("name", sorted(EXAMPLES))
def test_a_number_is_the_same_however_it_is_spelt(name):
    path = EXAMPLES[name]
    text = path.read_text()
    plain_numbers = [
        token.start_mark.index
        for token in YAML(typ="safe", pure=True).scan(text)
        if getattr(token, "plain", False) and re.fullmatch(r"[0-9]+(\.[0-9]+)?", token.value)
    ]
    assert len(plain_numbers) > 5
    for index in reversed(plain_numbers):
        text = f"{text[:index]}+0{text[index:]}"
    documents = (scene_document(read(it, path)) for it in (text, path.read_bytes()))
    assert next(documents) == next(documents)


def test_a_scene_is_named_after_its_file():
    assert read("format: 1", "levels/first level.yaml").name == "first level"


def test_merge_keys_fill_in_what_a_mapping_lacks():
    text = "format: 1\nentities:\n- &a {name: a, color: red}\n- {<<: *a, name: b}"
    assert [(e.name, e.color) for e in read(text).entities] == [("a", "red"), ("b", "red")]


def test_aliases_are_counted_and_never_expanded():
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    assert "aliases expand past the limit" in refusal("\n".join(["a0: &a0 x", *lines]))


@pytest.mark.parametrize("name", ["s.yaml", "s.json"])
def test_deep_nesting_is_refused(name):
    assert "nested deeper than the limit" in refusal("[" * 5000 + "]" * 5000, name)


def test_entities_past_the_limit_and_endless_trees_are_refused():
    with pytest.raises(SceneError, match="limit of 250,000 entities"):
        validate_scene({"format": 1, "entities": [{}] * (limits.ENTITIES_MAX + 1)})
    loop = {}
    loop["children"] = [loop]
    with pytest.raises(SceneError, match="nested deeper"):
        validate_scene({"format": 1, "entities": [loop]})


def test_files_past_the_limit_are_refused_packed_or_not(tmp_path):
    with (tmp_path / "big.yaml").open("wb") as file:
        file.truncate(2**34)
    with pytest.raises(SceneError, match="larger than the limit of 64 MiB"):
        SceneFile.open(tmp_path / "big.yaml")
    with zipfile.ZipFile(tmp_path / "bomb.tbundle", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("scene.json", bytes(limits.SCENE_BYTES_MAX + 1))
    with pytest.raises(SceneError, match="unpacks to more than the limit"):
        SceneFile.open(tmp_path / "bomb.tbundle").scene()


def test_a_root_refuses_a_link_that_leads_out_of_it(tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "secret.yaml").write_text(CLEAN)
    (tmp_path / "root/s.yaml").symlink_to(tmp_path / "secret.yaml")
    with pytest.raises(SceneError, match="outside the root"):
        SceneFile.open(tmp_path / "root/s.yaml", tmp_path / "root")


TEXT = st.text(st.characters(codec="ascii", min_codepoint=32, exclude_characters="<\x7f"))
DATA = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
)


@given(DATA)
def test_yaml_reads_json_as_json_does(data):
    assert read_yaml(json.dumps(data).encode()) == data


@given(st.data())
def test_a_mangled_scene_is_read_or_refused_and_never_crashes(data):
    text = bytearray(EXAMPLES["distances"].read_bytes())
    for _ in range(3):
        at = data.draw(st.integers(0, len(text) - 1))
        text[at : at + data.draw(st.integers(0, 8))] = data.draw(
            st.sampled_from(b"{}[]:,&*-0 \n\xff")
        ).to_bytes()
    try:
        assert read(bytes(text)).format == 1
    except SceneError as error:
        assert str(error).startswith("s.yaml")


def test_the_schema_takes_every_example_and_refuses_a_misspelt_key():
    schema = json.loads((Path(__file__).parents[2] / "docs/scene.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    validator.check_schema(schema)
    for path in EXAMPLES.values():
        validator.validate(YAML(typ="safe").load(path))
    for entity in {"postion": [0, 0]}, {"shape": {"kind": "circle", "raduis": 1}}:
        assert not validator.is_valid({"format": 1, "entities": [entity]})
    for part in {"light": {"radius": 3}}, {"shape": {"radius": 1}}, {"web": {"rings": 2}}:
        assert validator.is_valid({"format": 1, "entities": [part | {"prefab": "torch"}]})
        assert not validator.is_valid({"format": 1, "entities": [part]})
