"""The systems of the `match` feature, for the list in `world.py`."""

from tailrace_engine.core.feature import Feature
from tailrace_engine.features.match.system import Match

FEATURE = Feature(systems=(Match,))
