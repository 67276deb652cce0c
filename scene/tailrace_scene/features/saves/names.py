"""Players' names, which strangers type and everyone sees."""

import re

from tailrace_scene.core.normal_names import normal
from tailrace_scene.features.saves.limits import PLAYER_NAME_LENGTH_MAX

# Controls, halves of characters, and the marks that would turn round the text after a name.
_UNSHOWN = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\u200b\ufeff]")
_TYPED_LENGTH_MAX = 4096


def cleaned_name(text: str) -> str:
    """A name with no controls, and with single spaces."""
    words = (_UNSHOWN.sub("", word) for word in text[:_TYPED_LENGTH_MAX].split())
    return normal(" ".join(filter(None, words)))


def player_name(text: str) -> str:
    """A cleaned name. Raises ValueError if it is too long."""
    name = cleaned_name(text)
    if len(name) > PLAYER_NAME_LENGTH_MAX:
        raise ValueError(f"a player's name has at most {PLAYER_NAME_LENGTH_MAX} characters")
    return name
