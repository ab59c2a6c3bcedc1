"""An attached image, made fit to send. It runs in the capped child, so it knows no Django."""

import base64
import io

from PIL import Image, ImageOps

# Providers scale larger images down themselves, or refuse them.
_LONGEST_SIDE = 1568


def as_jpeg(path: str) -> str:
    """In base64. Upright, and without its metadata, which often says where it was taken."""
    with Image.open(path) as opened:
        opened.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        picture = ImageOps.exif_transpose(opened).convert("RGBA")
    on_white = Image.new("RGB", picture.size, "white")
    on_white.paste(picture, mask=picture)
    saved = io.BytesIO()
    on_white.save(saved, "JPEG", quality=90)
    return base64.b64encode(saved.getvalue()).decode()
