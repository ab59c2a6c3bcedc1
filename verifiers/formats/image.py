"""Raster images. Every frame is really decoded."""

from PIL import Image, UnidentifiedImageError

from verifiers import limits
from verifiers.reading import Reading, Submitted, damaged, parsing

# Pillow warns above this and refuses above twice this, also for a frame that outgrows the first.
Image.MAX_IMAGE_PIXELS = limits.PIXELS.most


def read(file: Submitted) -> Reading:
    kind = file.mime.removeprefix("image/").upper()
    with parsing(kind):
        try:
            facts = _decode(file, kind)
        except Image.DecompressionBombError:
            raise limits.PIXELS.refusal(f"{2 * limits.PIXELS.most:,}+") from None
        except UnidentifiedImageError:
            raise damaged(kind, "its header is not valid") from None
    if not _is_finished(file, kind):
        raise damaged(kind, "its end marker is missing")
    return Reading(facts)


def _decode(file: Submitted, kind: str) -> dict[str, int | str]:
    # verify() checks the checksums and load() the pixels: each alone accepts broken files.
    with Image.open(file.path, formats=[kind]) as image:
        width, height = image.size
        limits.PIXELS.enforce(width * height)
        image.verify()
    with Image.open(file.path, formats=[kind]) as image:
        frames = getattr(image, "n_frames", 1)
        limits.FRAME_PIXELS.enforce(frames * width * height)
        for frame in range(frames):
            image.seek(frame)
            limits.PIXELS.enforce(image.width * image.height)
            image.load()
    return {"format": kind, "width": width, "height": height, "frames": frames}


def _is_finished(file: Submitted, kind: str) -> bool:
    """Pillow reads an animation that is cut between two frames as a shorter one."""
    with file.path.open("rb") as content:
        content.seek(max(0, file.path.stat().st_size - 4096))
        tail = content.read()
    if kind == "PNG":
        return b"IEND\xaeB`\x82" in tail
    return kind != "GIF" or tail.rstrip(b"\0\r\n ").endswith(b"\0;")
