"""The systems of the `saves` feature, for the list in `world.py`."""

from tailrace_engine.core.feature import Feature
from tailrace_engine.features.saves.leaderboards import Leaderboards
from tailrace_engine.features.saves.profiles import Profiles

FEATURE = Feature(systems=(Profiles, Leaderboards))
