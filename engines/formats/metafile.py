"""Takes the bitmap out of an EMF that only wraps one, as Word makes of a pasted picture."""

import struct

_STRETCH_DIBITS = 81
_RECTANGLE = 43
# The header, the end, and settings that neither draw nor move anything.
_NEUTRAL = {1, 14, 18, 21, 24, 25, 33, 34, 37, 48}
_PLAIN_COPY = 0x00CC0020


def wrapped_bitmap(emf: bytes) -> bytes | None:
    """As a BMP file. None if anything is drawn over it, since the bitmap alone would then mislead."""
    bitmap, offset = None, 0
    while offset + 8 <= len(emf):
        kind, size = struct.unpack_from("<II", emf, offset)
        is_ground = kind == _RECTANGLE and bitmap is None
        if kind == _STRETCH_DIBITS and bitmap is None:
            bitmap = emf[offset : offset + size]
        elif size < 8 or not (kind in _NEUTRAL or is_ground):
            return None
        offset += size
    return _as_bmp(bitmap) if bitmap and len(bitmap) >= 80 else None


def _as_bmp(record: bytes) -> bytes | None:
    left, top, width, height, info_at, info_size, bits_at, bits_size = struct.unpack_from("<4i4I", record, 32)
    palette_use, operation, shown_width, shown_height = struct.unpack_from("<2I2i", record, 64)
    info, bits = record[info_at : info_at + info_size], record[bits_at : bits_at + bits_size]
    if len(info) < 40 or palette_use or operation != _PLAIN_COPY or min(shown_width, shown_height) <= 0:
        return None
    whole_width, whole_height = struct.unpack_from("<2i", info, 4)
    if (left, top, width, height) != (0, 0, whole_width, abs(whole_height)):
        return None
    start = 14 + len(info)
    return b"BM" + struct.pack("<I4xI", start + len(bits), start) + info + bits
