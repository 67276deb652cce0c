"""A limit on JSON counts bytes of UTF-8, with no spaces or escapes that it could do without."""

import json


def fitted_json(text: str, bytes_max: int) -> str | None:
    """What `json.dumps` wrote, written shorter if it must be. None if it is still too long."""
    if len(text) <= bytes_max:
        return text
    short = json.dumps(json.loads(text), ensure_ascii=False, separators=(",", ":"))
    encoded = short.encode(errors="backslashreplace")  # a lone surrogate keeps its escape
    return encoded.decode() if len(encoded) <= bytes_max else None
