"""The scene model: frozen pydantic classes whose docstrings become the JSON Schema's text."""
