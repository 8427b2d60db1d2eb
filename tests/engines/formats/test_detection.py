import gzip
import io
import random
import tarfile
import zipfile

import pytest

from domain.documents.content import ContentType
from domain.errors import BadInput
from engines.formats import detect

PDF = b"%PDF-1.7\n1 0 obj\n<<>>\nendobj\n%%EOF\n"
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (PDF, ContentType.PDF),
        (b"\r\n" + PDF + bytes(2000), ContentType.PDF),
        ("Every such file starts with %PDF-1.7 and ends with %%EOF.", ContentType.TXT),
        (b"\xff\xd8\xff\xe0", ContentType.JPEG),
        (b"\x89PNG\r\n", ContentType.PNG),
        (b"II*\x00", ContentType.TIFF),
        (b"II+\x00", ContentType.TIFF),
        (b"MM\x00*", ContentType.TIFF),
        ('<?xml version="1.0"?>\n<!DOCTYPE us-patent-grant SYSTEM "a.dtd" [ ]>', ContentType.XML),
        ("<us-patent-application>".encode("utf-16"), ContentType.XML),
        ("MZ Holdings v. BM Corp.", ContentType.TXT),
        ("<110> Applicant\n<120> Title", ContentType.TXT),
        ("The tag <html> opens a page.", ContentType.TXT),
        ("\ufeff<!-- saved -->\n<!DOCTYPE html><p>a", ContentType.HTML),
        ('<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">a</html>', ContentType.HTML),
        ("<P>a fragment".encode("utf-16-be"), ContentType.HTML),
    ],
)
def test_the_type_comes_from_the_bytes(save_file, data, expected):
    assert detect(save_file(data)) is expected


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is empty"),
        ("\ufeff \r\n", "is empty"),
        (PDF[:-8], "truncated PDF"),
        (PDF + b"2 0 obj\n<<", "truncated PDF"),
        (b"\x7fELF\x02\x01" + bytes(60), "an executable"),
        (b"MZ\x90\x00\x03" + bytes(60), "an executable"),
        (b"GIF89a", "a picture"),
        (gzip.compress(b"claims", mtime=0), "an archive"),
        (b"ID3\x03" + bytes(60), "a recording"),
        (b"SQLite format 3\x00" + bytes(60), "a database"),
        (b"\xffWPC\x10\x00\x00\x00" + b"The valve opens. " * 100, "a WordPerfect document"),
        (b"%!PS\n/Times-Roman findfont", "a PostScript file"),
        (rb"{\rtf1 claims}", "an RTF document"),
        ('<?xml version="1.0"?><claims/>', "an XML file"),
        ("MIME-Version: 1.0\nContent-Type: multipart/related\n\nr=C3=A9", "an email"),
        (OLD_OFFICE + "EncryptedPackage\0".encode("utf-16-le"), "locked with a password"),
        (OLD_OFFICE + "WordDocument\0".encode("utf-16-le"), r"\.doc.*save it as DOCX"),
        (OLD_OFFICE + "Workbook\0".encode("utf-16-le"), "a spreadsheet"),
        (random.Random(1).randbytes(4000), "a binary file"),
        (bytes(4000), "a binary file"),
    ],
    ids=lambda it: it[:24] if isinstance(it, str) else "bytes",
)
def test_a_refusal_names_the_cause(save_file, data, words):
    with pytest.raises(BadInput, match=words):
        detect(save_file(data))


def test_zip_files_are_told_apart(save_file, docx):
    plain = io.BytesIO()
    with zipfile.ZipFile(plain, "w") as archive:
        archive.writestr("patent.pdf", PDF)
    assert detect(save_file(docx(""))) is ContentType.DOCX
    for data, words in [
        (docx("", main="xl/workbook.xml"), "a spreadsheet"),
        (docx("")[:-40], "truncated"),
        (plain.getvalue(), "a ZIP archive"),
    ]:
        with pytest.raises(BadInput, match=words):
            detect(save_file(data))


def test_a_mutated_picture_is_decoded_or_has_a_problem(docx, picture_bytes, pictures_of):
    body = '<w:p><w:r><w:t>A valve</w:t><w:drawing><a:blip r:embed="one"/></w:drawing></w:r></w:p>'
    pictures = [picture_bytes(form=form) for form in ("PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP")]
    rng = random.Random(3)
    for _ in range(100):
        changed = bytearray(rng.choice(pictures))
        for _ in range(rng.randint(1, 4)):
            changed[rng.randrange(len(changed))] = rng.randrange(256)
        [picture] = pictures_of(docx(body, media={"one": bytes(changed)}))
        assert (picture.png is None) != (picture.problem is None)


@pytest.mark.parametrize(
    "start",
    ["BM", "MZ", "ID3", "BZh", "OggS", "RIFF", "FORM", "fLaC", "MThd", "OTTO", "PAR1", "I I", "%!", "PK"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_text_may_start_with_the_letters_of_a_signature(save_file, start, encoding):
    text = f"{start} Holdings sued over the café’s valve, under 35 U.S.C. § 271.\n" * 20
    assert detect(save_file(text.encode(encoding))) is ContentType.TXT


@pytest.mark.parametrize("form", ["BMP", "GIF", "WEBP", "AVIF"])
def test_a_picture_in_another_format_is_named(save_file, picture_bytes, form):
    with pytest.raises(BadInput, match="is a picture"):
        detect(save_file(picture_bytes((200, 200), colour="grey", form=form)))


def test_an_archive_of_plain_text_is_not_text(save_file):
    text, output = b"The valve opens.\n" * 10_000, io.BytesIO()
    entry = tarfile.TarInfo("BM Corp.txt")
    entry.size = len(text)
    with tarfile.open(fileobj=output, mode="w") as archive:
        archive.addfile(entry, io.BytesIO(text))
    with pytest.raises(BadInput, match="an archive"):
        detect(save_file(output.getvalue()))


@pytest.mark.parametrize(
    ("mime_type", "words"),
    [
        ("application/vnd.oasis.opendocument.text-template", "an OpenDocument text"),
        ("application/vnd.oasis.opendocument.spreadsheet", "a spreadsheet"),
        ("application/epub+zip", "an e-book"),
    ],
)
def test_a_zip_file_that_states_its_type_is_named(save_file, mime_type, words):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("mimetype", mime_type)
    with pytest.raises(BadInput, match=words):
        detect(save_file(output.getvalue()))
