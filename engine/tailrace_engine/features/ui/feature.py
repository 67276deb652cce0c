"""The systems of the `ui` feature, for the list in `world.py`."""

from tailrace_engine.core.feature import Feature
from tailrace_engine.features.ui.followed import FollowedEntities
from tailrace_engine.features.ui.held import HeldTrees
from tailrace_engine.features.ui.hud import Hud

FEATURE = Feature(systems=(Hud, HeldTrees, FollowedEntities))
