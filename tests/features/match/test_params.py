import pytest

from tailrace_scene.core.problems import SceneError
from tailrace_scene.features.match.model import checked_params
from tailrace_scene.readers.bundle import Bundle
from tailrace_scene.readers.validate import validate_scene

DECLARED = {
    "rounds": {"default": 3, "min": 1, "max": 9},
    "speed": {"default": 1, "min": 0.5},
    "gravity": 10.0,
    "hard": False,
    "map": {"default": "café", "choices": ["café", "7"]},
}


def values(**given):
    scene = Bundle.of(validate_scene({"format": 1, "params": DECLARED}, {})).scene()
    return checked_params(scene.params, given)


def test_values_have_their_declared_types_however_they_are_spelt():
    assert repr(values()) == repr(
        {"rounds": 3, "speed": 1.0, "gravity": 10.0, "hard": False, "map": "café"}
    )
    assert repr(values(rounds="5", speed="2.5", gravity=3, hard="true", map="7")) == repr(
        {"rounds": 5, "speed": 2.5, "gravity": 3.0, "hard": True, "map": "7"}
    )
    assert values(rounds=4.0, map="cafe\u0301") == values(rounds=4)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"round": 1}, 'did you mean "rounds"'),
        ({"rounds": 2.5}, "whole number"),
        ({"rounds": True}, "must be a number, not true"),
        ({"rounds": "nan"}, "must be a number"),
        ({"speed": 10**400}, "must be from 0.5"),
        ({"hard": 1}, "true or false"),
        ({"hard": []}, "true or false"),
        ({"map": "moon"}, "one of 'café', '7'"),
        ({"map": None}, "must be text"),
    ],
)
def test_a_wrong_value_is_named(given, words):
    with pytest.raises(ValueError, match=words):
        values(**given)


@pytest.mark.parametrize(
    ("param", "words"),
    [
        ({"default": 0, "min": 1}, "the default must be from 1"),
        ({"default": "a", "max": 3}, "min and max are for numbers"),
        ({"default": 1, "choices": [1, "two"]}, "a choice must be a number"),
        ({"default": "a", "choices": ["b"]}, "the default must be one of"),
        ({"default": [1]}, "true or false, a number or text"),
    ],
)
def test_a_wrong_declaration_is_named(param, words):
    with pytest.raises(SceneError, match=words):
        validate_scene({"format": 1, "params": {"it": param}}, {})
