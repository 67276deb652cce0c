"""Changing single tiles: `cells.py` changes the layer, and `solids.py` what is solid in it."""
