"""Android's compiled XML: a string pool, a table of attribute ids, then one chunk a tag.

The layout is that of ResourceTypes.h in the Android framework. The libraries that read it bring
a whole disassembler with them.
"""

import struct
from collections.abc import Callable, Iterator
from functools import cache

_DOCUMENT, _STRING_POOL, _RESOURCE_MAP, _START_TAG = 0x0003, 0x0001, 0x0180, 0x0102
_STRING, _INTEGERS = 0x03, (0x10, 0x11)
_UTF8_POOL = 0x100
# Shrinkers blank the attributes' names. Android itself goes by these ids.
_NAME_BY_ID = {
    0x0101021B: "versionCode",
    0x0101021C: "versionName",
    0x0101020C: "minSdkVersion",
    0x01010270: "targetSdkVersion",
}


def elements(data: bytes) -> Iterator[tuple[str, dict[str, str | int | None]]]:
    """Each tag with its attributes. A value that lives in the resource table is None."""
    kind, position, end = struct.unpack_from("<HHI", data)
    if kind != _DOCUMENT or end > len(data):
        raise ValueError("its manifest is not compiled Android XML")
    string: Callable[[int], str] = list[str]().__getitem__
    ids: tuple[int, ...] = ()
    while position < end:
        kind, header, size = struct.unpack_from("<HHI", data, position)
        if size < 8 or position + size > end:
            raise ValueError("its manifest has a malformed chunk")
        chunk = data[position : position + size]
        position += size
        if kind == _STRING_POOL:
            string = _string_pool(chunk, header)
        elif kind == _RESOURCE_MAP:
            ids = struct.unpack_from(f"<{(size - header) // 4}I", chunk, header)
        elif kind == _START_TAG:
            yield _tag(chunk[header:], string, ids)


def _tag(
    body: bytes, string: Callable[[int], str], ids: tuple[int, ...]
) -> tuple[str, dict[str, str | int | None]]:
    tag, start, step, count = struct.unpack_from("<4xIHHH", body)
    attributes: dict[str, str | int | None] = {}
    for index in range(count):
        name, kind, value = struct.unpack_from("<4xI7xBI", body, start + index * step)
        key = (name < len(ids) and _NAME_BY_ID.get(ids[name])) or string(name)
        attributes[key] = string(value) if kind == _STRING else value if kind in _INTEGERS else None
    return string(tag), attributes


def _string_pool(chunk: bytes, header: int) -> Callable[[int], str]:
    count, flags, start = struct.unpack_from("<I4xII", chunk, 8)
    offsets = struct.unpack_from(f"<{count}I", chunk, header)

    @cache
    def string(index: int) -> str:
        position = start + offsets[index]
        if flags & _UTF8_POOL:  # The length in characters, and then in bytes.
            length, position = _length(chunk, _length(chunk, position, 1)[1], 1)
            return chunk[position : position + length].decode(errors="replace")
        length, position = _length(chunk, position, 2)
        return chunk[position : position + 2 * length].decode("utf-16-le", errors="replace")

    return string


def _length(chunk: bytes, position: int, width: int) -> tuple[int, int]:
    """One unit, or two when the first has its top bit set. Also returns the position after it."""
    top = 1 << (8 * width - 1)
    first, second = (
        int.from_bytes(chunk[at : at + width], "little") for at in (position, position + width)
    )
    if first & top:
        return (first ^ top) << (8 * width) | second, position + 2 * width
    return first, position + width
