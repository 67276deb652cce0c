"""Redis URLs, as they may be shown."""

import re


def without_password(url: str) -> str:
    return re.sub(r"(?<=//)[^/]*@|password=[^&]*", "", url)
