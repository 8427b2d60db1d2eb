"""The versions of the software that a result depends on."""

from functools import cache
from importlib.metadata import version

from domain.documents.content import OcrName

_OCR_PACKAGES = {OcrName.RAPIDOCR: "rapidocr", OcrName.DOCTR: "python-doctr"}


@cache
def versions(ocr: OcrName) -> dict[str, str]:
    """Return the installed version of Leadline, and of each library that reads pages or figures, by name."""
    packages = (
        "leadline",
        "pymupdf",
        _OCR_PACKAGES[ocr],
        "onnxruntime",
        "opencv-python-headless",
        "imagehash",
    )
    return {name: version(name) for name in packages}
