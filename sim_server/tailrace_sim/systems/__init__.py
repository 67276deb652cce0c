"""The systems of a tick. `world/stages.py` puts them in order."""
