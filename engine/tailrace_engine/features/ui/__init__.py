"""The UI's state. `hud.py` has what scripts and players have changed on the screens.

`held.py` finds the entities that are drawn inside elements, and `followed.py` those that
elements follow.
"""
