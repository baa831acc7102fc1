"""Turns a picture upright, drops its metadata and makes its sizes.

It is a program of its own, so that a picture's time and memory are never the server's. It takes a
file and a folder, writes each size into the folder, and prints one JSON object.
"""

import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import pi_heif
from PIL import Image, ImageCms, ImageOps

from readmark.core import animations, limits, picture_sizes
from readmark.core.picture_sizes import SQUARE_SIDE, WIDTHS, Size

_FORMATS = "JPEG", "PNG", "GIF", "WEBP", "HEIF"
_BARE = {"GIF": animations.bare_gif, "WEBP": animations.bare_webp}
# Above this a picture's sides are halved, which bounds the memory that the rest takes.
_KEPT_PIXELS = 26_000_000
_LONGEST_SIDE = 16_000
_HALVED_ROWS = 512


class _TooLarge(Exception):
    pass


def _opened(source: Path) -> Image.Image:
    image = Image.open(source, formats=_FORMATS)
    if image.width * image.height > limits.PICTURE_PIXELS:
        raise _TooLarge
    if image.format == "PNG":
        # By its checksums, so a cut-off one is refused before it takes any memory.
        Image.open(source).verify()
    return image


def failure_of(source: Path) -> object:
    """What converting it would fail with, in a fraction of the time. Not for a server's process."""

    def decode() -> dict[str, object]:
        with _opened(source) as image:
            if image.format in _BARE and getattr(image, "is_animated", False):
                _BARE[image.format](source.read_bytes())
            image.draft(None, (1, 1))
            image.load()
        return {}

    return _attempt(decode).get("failure")


def convert(source: Path, folder: Path) -> dict[str, object]:
    image = _opened(source)
    kind = image.format or ""
    is_animated = kind in _BARE and getattr(image, "is_animated", False)
    if is_animated:
        (folder / Size.FULL).write_bytes(_BARE[kind](source.read_bytes()))
        width, height = image.size
        image = _plain(image)
    else:
        image = _plain(image)
        width, height = image.size
        if kind not in ("PNG", "WEBP"):
            kind = "PNG" if kind == "GIF" or image.mode == "RGBA" else "JPEG"
        image.save(folder / Size.FULL, kind, quality=90, compress_level=4, method=2)
    for size in picture_sizes.smaller(width, is_animated):
        image.thumbnail((WIDTHS[size], _LONGEST_SIDE))
        image.save(folder / size, "WEBP", quality=85, method=2)
    ImageOps.fit(image, (SQUARE_SIDE, SQUARE_SIDE)).save(folder / Size.SQUARE, "WEBP", quality=85)
    return {
        "media_type": f"image/{kind.lower()}",
        "width": width,
        "height": height,
        "is_animated": is_animated,
    }


def _plain(image: Image.Image) -> Image.Image:
    """Upright, in sRGB, and with nothing but its pixels."""
    profile = image.info.get("icc_profile")
    if image.width * image.height > _KEPT_PIXELS:
        image = _halved(image)
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    image = _in_rgb(image)
    if profile:
        # A profile may be damaged, or be for another mode.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            ImageCms.profileToProfile(image, BytesIO(profile), srgb, inPlace=True)
    if max(image.size) > _LONGEST_SIDE:
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.info.clear()
    return image


def _halved(image: Image.Image) -> Image.Image:
    width, height = image.size
    # A JPEG can be decoded at half its size.
    if image.draft(None, (max(1, width // 2), max(1, height // 2))) and image.width < width:
        return image
    half = Image.new(_mode_for(image), ((width + 1) // 2, (height + 1) // 2))
    for top in range(0, height, _HALVED_ROWS):
        strip = image.crop((0, top, width, min(height, top + _HALVED_ROWS)))
        half.paste(_in_rgb(strip).reduce(2), (0, top // 2))
    half.info["exif"] = image.getexif().tobytes()
    image.close()
    return half


def _mode_for(image: Image.Image) -> str:
    return "RGBA" if image.has_transparency_data else "RGB"


def _in_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        # Converting would clip, and not scale.
        image = image.point(lambda value: value / 257)
    return image if image.mode == _mode_for(image) else image.convert(_mode_for(image))


def _main(source: str, folder: str) -> dict[str, object]:
    os.nice(10)
    signal.setitimer(signal.ITIMER_PROF, limits.PICTURE_SECONDS)
    return _attempt(lambda: convert(Path(source), Path(folder)))


def _attempt(work: Callable[[], dict[str, object]]) -> dict[str, object]:
    pi_heif.register_heif_opener(thumbnails=False)
    # Pillow raises at twice this, also for a frame that is larger than its picture says.
    Image.MAX_IMAGE_PIXELS = limits.PICTURE_PIXELS // 2
    try:
        return work()
    except (_TooLarge, Image.DecompressionBombError):
        return {"failure": "too large"}
    except Exception as error:
        # Decoders raise all kinds. Only the system's own errors have a number.
        is_ours = isinstance(error, MemoryError) or getattr(error, "errno", None)
        return {"failure": "no room" if is_ours else "broken"}


if __name__ == "__main__":
    print(json.dumps(_main(*sys.argv[1:])))
