"""The extraction of a bitmap from an EMF (Enhanced Metafile), in which Word often wraps a pasted picture."""

import struct

_STRETCH_DIBITS = 81
_RECTANGLE = 43
# The header, the end, and settings that neither draw nor move anything.
_NON_DRAWING_RECORDS = {1, 14, 18, 21, 24, 25, 33, 34, 37, 48}
_SRCCOPY = 0x00CC0020
_RECORD_HEADER_BYTES = 8
_STRETCH_DIBITS_HEADER_BYTES = 80
_BMP_FILE_HEADER_BYTES = 14
_BMP_INFO_HEADER_BYTES = 40


def extract_bitmap(emf: bytes) -> bytes | None:
    """Return the single bitmap in an EMF as a BMP file.

    Return None if there is no bitmap, or if the bitmap alone would mislead because the EMF crops it, flips it
    or draws over it.
    """
    bitmap, offset = None, 0
    while offset + _RECORD_HEADER_BYTES <= len(emf):
        kind, size = struct.unpack_from("<II", emf, offset)
        is_background = kind == _RECTANGLE and bitmap is None
        if kind == _STRETCH_DIBITS and bitmap is None:
            bitmap = emf[offset : offset + size]
        elif size < _RECORD_HEADER_BYTES or not (kind in _NON_DRAWING_RECORDS or is_background):
            return None
        offset += size
    return _record_to_bmp(bitmap) if bitmap and len(bitmap) >= _STRETCH_DIBITS_HEADER_BYTES else None


def _record_to_bmp(record: bytes) -> bytes | None:
    """Return a StretchDIBits record's bitmap as a BMP file, unless it is cropped, flipped or blended."""
    left, top, width, height, info_offset, info_size, bits_offset, bits_size = struct.unpack_from(
        "<4i4I", record, 32
    )
    palette_use, operation, shown_width, shown_height = struct.unpack_from("<2I2i", record, 64)
    info, bits = record[info_offset : info_offset + info_size], record[bits_offset : bits_offset + bits_size]
    is_plain_copy = not palette_use and operation == _SRCCOPY and min(shown_width, shown_height) > 0
    if len(info) < _BMP_INFO_HEADER_BYTES or not is_plain_copy:
        return None
    whole_width, whole_height = struct.unpack_from("<2i", info, 4)
    if (left, top, width, height) != (0, 0, whole_width, abs(whole_height)):
        return None
    start = _BMP_FILE_HEADER_BYTES + len(info)
    return b"BM" + struct.pack("<I4xI", start + len(bits), start) + info + bits
