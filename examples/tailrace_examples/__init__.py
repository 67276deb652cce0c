"""Example scenes, each a YAML file here, and the scripts that they use."""

__all__: list[str] = []
