"""Keys that name an image or a font. An author gives a path, and the model keeps a content hash."""

import contextlib
import hashlib
import io
import re
import struct
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import Annotated

from PIL import Image, UnidentifiedImageError
from pydantic import AfterValidator, Discriminator, Field, Tag, ValidationInfo

from tailrace_scene.core import limits
from tailrace_scene.core.files.fonts import plain_font
from tailrace_scene.core.files.images import (
    IMAGE_FORMATS,
    WEB_FORMATS,
    as_png,
    image_size,
    web_image_pixels,
)

Contents = Mapping[str, bytes]
"""Files by their IDs."""

_PREFIX = "sha256:"
_PIXELS_MAX = limits.IMAGE_SIDE_MAX_PX**2  # a larger image has a refusal of its own
_LARGE_PIXELS = 2048 * 2048
# Large images are decoded one at a time, so that uploads take one core and bounded memory.
_decoding_large = threading.Lock()
_REFERENCE = re.compile(rb'"sha256:([0-9a-f]{64})"')
# Pillow's readers of the rarer formats raise whatever their parsing runs into.
_DECODING_ERRORS = (
    OSError, SyntaxError, ValueError, LookupError, RuntimeError, TypeError, EOFError, struct.error,
    ArithmeticError, AssertionError, AttributeError,
)  # fmt: skip


def content_id(content: bytes) -> str:
    """The name of an asset or of a scene's revision."""
    return hashlib.sha256(content).hexdigest()


def file_id(reference: str) -> str:
    """The ID of the file that a key of the model names."""
    return reference.removeprefix(_PREFIX)


def font_ids(fonts: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """The IDs of the files that a `font` key names."""
    return tuple(map(file_id, (fonts,) if isinstance(fonts, str) else fonts or ()))


def file_ids_in(document: bytes) -> list[str]:
    """The file IDs that a scene's JSON may name, found without parsing it."""
    found = dict.fromkeys(match[1].decode() for match in _REFERENCE.finditer(document))
    return list(found)[: limits.FILES_MAX]


class Files:
    """Gathers the files that a document names, as it is validated."""

    def __init__(
        self,
        at_hand: Contents,
        read: Callable[[str], bytes] | None = None,
        *,
        are_checked: bool = False,
    ) -> None:
        """`read` takes a path and raises ValueError. Without it, a path is refused.

        With `are_checked`, the files at hand were accepted before, as a stored scene's were. Their
        images are then not decoded, nor held to a limit that may be newer than they are.
        """
        self.named: dict[str, bytes] = {}
        self._at_hand, self._read = at_hand, read
        self._checked: dict[tuple[str, object], str] = {}
        self._are_checked = are_checked
        self._pixels: dict[str, int] = {}

    def content(self, reference: str) -> bytes:
        """The bytes of a file that `take` or `hold` has gathered."""
        return self.named[file_id(reference)]

    def image_size(self, reference: str) -> tuple[int, int]:
        return image_size(self.content(reference))

    def take(self, given: str, check: Callable[[bytes], object]) -> str:
        """Gathers the file at a path or a reference, and returns its reference."""
        if (given, check) not in self._checked:
            self._checked[given, check] = self.hold(given, self._content(given), check)
        return self._checked[given, check]

    def hold(self, name: str, content: bytes, check: Callable[[bytes], object]) -> str:
        """Gathers bytes that a reader has opened or made, and returns their reference.

        Only messages use the name. If `check` returns bytes, the scene keeps those in place of the
        file.
        """
        given = _PREFIX + content_id(content)
        if (given, check) not in self._checked:
            try:
                converted = self._check(file_id(given), content, check)
            except ValueError as error:
                raise ValueError(f"{name} {error}") from None
            kept = converted if isinstance(converted, bytes) else content
            self.named[key := file_id(given) if kept is content else content_id(kept)] = kept
            total = sum(map(len, self.named.values()))
            if len(self.named) > limits.FILES_MAX or total > limits.FILES_BYTES_MAX:
                raise ValueError(
                    f"a scene names at most {limits.FILES_MAX} files, of "
                    f"{limits.FILES_BYTES_MAX // limits.MIB} MiB in all"
                )
            self._checked[given, check] = _PREFIX + key
        return self._checked[given, check]

    def _check(self, key: str, content: bytes, check: Callable[[bytes], object]) -> object:
        if check is not check_image:
            return check(content)
        if self._are_checked:
            return content if key in self._at_hand and web_image_pixels(content) else check(content)
        if not self._pixels:  # all at once, so that a refusal comes before any is decoded
            self._pixels = {
                own: min(web_image_pixels(item), _PIXELS_MAX) for own, item in self._at_hand.items()
            }
        kept = content if web_image_pixels(content) else check_image(content)
        self._pixels[key] = min(web_image_pixels(kept), _PIXELS_MAX)
        if (total := sum(self._pixels.values())) > limits.IMAGE_PIXELS_MAX:
            raise ValueError(
                f"is one of images that have {total:,} pixels in all; a scene's have at most "
                f"{limits.IMAGE_PIXELS_MAX:,}"
            )
        return check(content) if kept is content else kept

    def _content(self, given: str) -> bytes:
        if given.startswith(_PREFIX):
            if file_id(given) not in self._at_hand:
                raise ValueError(
                    f'no file has the hash "{given[:80]}"; send it with PutAsset first'
                )
            return self._at_hand[file_id(given)]
        if self._read is None:
            raise ValueError(
                f'"{given[:80]}" is a path, and this scene has no folder; give put_scene a '
                "root, or send the output of `tailrace bundle`"
            )
        return self._read(given)


def check_image(content: bytes) -> bytes:
    """The file to keep. Clients draw a screen's images, so what they may not read becomes a PNG."""
    try:
        # Pillow warns of a large image, which the limit here then refuses.
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(io.BytesIO(content), formats=IMAGE_FORMATS) as image,
        ):
            if max(image.size) > limits.IMAGE_SIDE_MAX_PX:
                raise Image.DecompressionBombError
            is_large = image.width * image.height > _LARGE_PIXELS
            with _decoding_large if is_large else contextlib.nullcontext():
                image.load()
                return content if image.format in WEB_FORMATS else as_png(content)
    except UnidentifiedImageError:
        raise ValueError(
            "is not a PNG, JPEG or WebP image, nor of another known format such as BMP, GIF or TIFF"
        ) from None
    except Image.DecompressionBombError:
        raise ValueError(f"is over the limit of {limits.IMAGE_SIDE_MAX_PX} pixels a side") from None
    except _DECODING_ERRORS as error:
        raise ValueError(f"is a damaged image: {error}") from None


def checked_file(check: Callable[[bytes], object]) -> AfterValidator:
    def take(given: str, info: ValidationInfo) -> str:
        return given if info.context is None else str(info.context.files.take(given, check))

    return AfterValidator(take)


ImageFile = Annotated[str, checked_file(check_image)]
FontFile = Annotated[str, checked_file(plain_font)]
Fonts = Annotated[
    Annotated[FontFile, Tag("one")]
    | Annotated[tuple[FontFile, ...], Field(max_length=limits.FONTS_LISTED_MAX), Tag("list")],
    Discriminator(lambda value: "list" if isinstance(value, list | tuple) else "one"),
]
