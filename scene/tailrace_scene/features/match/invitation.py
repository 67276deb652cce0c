"""A session's join code on its screens.

It is no part of the world, so two sessions with the same seed and inputs have the same digest.
"""

import re
from dataclasses import dataclass

from tailrace_scene.features.ui.elements import Element, Qr, Worded
from tailrace_scene.features.ui.screens import Screens

PLACEHOLDER = re.compile(r"\{join_(code|address|link)\}")


@dataclass(frozen=True)
class Invitation:
    """How to join a session. The defaults are for pictures of a scene that has no session."""

    code: str = "XXXXXX"
    web_url: str = "https://example.com"

    def filled(self, text: str) -> str:
        values = {
            "code": self.code,
            "address": f"{self.web_url.removeprefix('http://').removeprefix('https://')}/join",
            "link": f"{self.web_url}/join/{self.code}",
        }
        return PLACEHOLDER.sub(lambda found: values[found[1]], text)


def with_invitation(screens: Screens, invitation: Invitation) -> Screens:
    def filled(elements: tuple[Element, ...]) -> tuple[Element, ...]:
        return tuple(
            element.model_copy(
                update={"children": filled(element.children)}
                | ({"text": invitation.filled(text)} if (text := text_of(element)) else {})
            )
            for element in elements
        )

    return tuple(it.model_copy(update={"elements": filled(it.elements)}) for it in screens)


def text_of(element: Element) -> str:
    return element.text if isinstance(element, Worded | Qr) else ""
