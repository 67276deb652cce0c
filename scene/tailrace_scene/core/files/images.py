"""From an image file to upright pixels in sRGB."""

import io
import math
import struct
import warnings

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps

from tailrace_scene.core.slow_steps import before_slow_step

WEB_FORMATS = "PNG", "JPEG", "MPO", "WEBP"  # an MPO is a JPEG with more pictures after it
# Those that Pillow and Tiled both open, the latter with Qt's and KDE's plug-ins. TGA has no
# signature, so it is tried last.
IMAGE_FORMATS = (
    "PNG", "JPEG", "WEBP", "BMP", "GIF", "PPM", "TIFF", "AVIF", "JPEG2000", "DDS", "QOI", "PSD",
    "ICO", "CUR", "ICNS", "PCX", "SGI", "SUN", "XBM", "XPM", "TGA",
)  # fmt: skip

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_FIRST_SIDEWAYS = 5
_PNG_DEPTH_AT = 24  # the byte of the header that gives the bits in a sample
_PIXEL_S, _BYTE_S = 15e-9, 10e-9  # to decode a picture, and to make a texture of it
_BAND_PIXELS = 2**20


def image_size(content: bytes) -> tuple[int, int]:
    """The width and height of what `decode_image` gives, without decoding it."""
    with Image.open(io.BytesIO(content), formats=IMAGE_FORMATS) as image:
        width, height = image.size
        return (height, width) if _orientation(image) >= _FIRST_SIDEWAYS else (width, height)


def stated_image_size(content: bytes) -> tuple[int, int] | None:
    """As `image_size`, for a file that may be no image at all."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            return image_size(content)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None


def web_image_pixels(content: bytes) -> int:
    """How many pixels a PNG, JPEG or WebP file says that it has. Any other file gives 0."""
    is_webp = content[:4] == b"RIFF" and content[8:12] == b"WEBP"
    is_image = is_webp or content.startswith((b"\x89PNG", b"\xff\xd8"))
    return math.prod(stated_image_size(content) or (0,)) if is_image else 0


def decoding_s(pixels: int, file_bytes: int) -> float:
    """Roughly how long an image takes to decode and to make into a texture."""
    return _PIXEL_S * pixels + _BYTE_S * file_bytes


def pixels_of(image: Image.Image) -> NDArray[np.uint8]:
    """An RGBA image as a new array. `np.array` would hold two more copies, and the GIL."""
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    rows = max(_BAND_PIXELS // image.width, 1)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(band)
    return pixels


def decode_image(content: bytes, *, as_stored: bool = False) -> Image.Image:
    """RGBA with straight alpha, a byte each. An animation gives its first frame.

    With `as_stored` its colour profile is not applied, for when the numbers themselves matter.
    """
    with Image.open(io.BytesIO(content), formats=IMAGE_FORMATS) as image:
        before_slow_step(decoding_s(image.width * image.height, len(content)))
        turn = _TURNS.get(_orientation(image))
        if image.mode.startswith("I"):
            pixels = _deep_grey(image)
        elif image.format == "PNG" and image.mode in ("L", "RGB") and "transparency" in image.info:
            pixels = _keyed(image, content)
        elif image.format == "XBM":  # a set bit is ink, which Pillow takes for white
            pixels = ImageOps.invert(image.convert("L")).convert("RGBA")
        elif image.mode == "RGBA" and image.format in WEB_FORMATS:
            image.load()
            pixels = image
        else:
            pixels = image.convert("RGBA")
        if not as_stored and (profile := image.info.get("icc_profile")):
            pixels = _in_srgb(pixels, image, profile)
    return pixels if turn is None else pixels.transpose(turn)


def as_png(content: bytes) -> bytes:
    """The same picture, in sRGB."""
    pixels, file = decode_image(content), io.BytesIO()
    pixels.info.clear()
    pixels.save(file, "PNG")
    return file.getvalue()


def _in_srgb(pixels: Image.Image, stored: Image.Image, icc_profile: bytes) -> Image.Image:
    """Applies a colour profile.

    As in a browser, one that is damaged or for another kind is ignored.
    """
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(icc_profile))
        is_grey = Image.getmodebase(stored.mode) == "L" and profile.profile.xcolor_space == "GRAY"
        colors = stored if stored.mode == "CMYK" else pixels.convert("L" if is_grey else "RGB")
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(colors, profile, srgb, outputMode="RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return pixels
    assert converted is not None
    converted.putalpha(pixels.getchannel("A"))
    return converted


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation. As Chromium does, this ignores a WebP's, and any after the pixels."""
    if image.format == "WEBP":
        return 1
    exif = Image.Exif()
    try:
        exif.load(image.info.get("exif", b""))
        orientation = exif.get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, TypeError, struct.error):
        return 1  # the pixels are sound, whatever is wrong with the notes about them
    return orientation if isinstance(orientation, int) and orientation in _TURNS else 1


def _keyed(image: Image.Image, content: bytes) -> Image.Image:
    """A PNG's transparent colour is at the file's own depth, and Pillow compares it at 8 bits."""
    depth, key = content[_PNG_DEPTH_AT], image.info.pop("transparency")
    values = np.atleast_3d(np.asarray(image))
    if depth == 16:
        # Pillow keeps each sample's high byte, so read as little-endian it keeps the low one.
        with Image.open(io.BytesIO(content), formats=("PNG",)) as again:
            again.tile = [tile._replace(args="RGB;16L") for tile in again.tile]
            values = values.astype(np.uint16) << 8 | np.asarray(again)
    else:
        values = values >> (8 - depth)
    pixels = image.convert("RGBA")
    pixels.putalpha(Image.fromarray((values != key).any(axis=2).astype(np.uint8) * np.uint8(255)))
    return pixels


def _deep_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips 16 bits to 8 instead of scaling them."""
    values = np.asarray(image)
    grey = (values >> 8).astype(np.uint8)
    alpha = (values != image.info.get("transparency", -1)).astype(np.uint8) * np.uint8(255)
    return Image.fromarray(np.dstack([grey, grey, grey, alpha]))
