"""Any of Pillow's modes to 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms


def to_eight_bits(image: Image.Image) -> Image.Image:
    """An opaque L, RGB or CMYK picture. What was transparent is white, as on a web page."""
    if image.mode.startswith("I") or image.mode == "F":
        return _rescaled(image)
    if image.has_transparency_data:
        grey = image.mode in ("L", "LA", "La")
        image = image.convert("LA" if grey else "RGBA")
        page = Image.new("L" if grey else "RGB", image.size, "white")
        page.paste(image, mask=image)
        return page
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply an ICC profile to an 8-bit picture. A broken or unfitting one is ignored."""
    transform = _transform(profile, image.mode) if profile else None
    if transform:
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _rescaled(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips at 255, which turns a 16-bit photo white.
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(min=0)
    peak = float(values.max())
    ranges = [65535] if image.mode.startswith("I;16") else [1, 255, 65535]
    white = next((limit for limit in ranges if peak <= limit), peak)
    return Image.fromarray((values * (255 / white)).round().astype(np.uint8))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and ImageCms.getProfileDescription(source).startswith("sRGB IEC61966"):
            return None
        # Without its one-pixel cache a transform can be shared between threads.
        flags = ImageCms.Flags.NOCACHE
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=flags
        )
    except (OSError, ImageCms.PyCMSError):
        return None
