"""Editing prefab instances in their files: what `tailrace prefab` does."""
