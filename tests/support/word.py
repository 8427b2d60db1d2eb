"""Builders of Word files, from the XML of their parts."""

import io
import zipfile

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "w14": "http://schemas.microsoft.com/office/word/2010/wordml",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "m": f"{OFFICE}/math",
    "r": f"{OFFICE}/relationships",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
}


def word_part(root, content):
    declarations = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return f"<w:{root} {declarations}>{content}</w:{root}>"


def relationships(links):
    items = "".join(
        f'<Relationship Id="{name}" Type="{OFFICE}/relationships/{kind}" Target="{target}"/>'
        for name, kind, target in links
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{items}</Relationships>'


def word_file(
    body, *, media=None, files=None, prologue="", before_body="", main="word/document.xml", **parts
):
    """Return a DOCX with this body.

    `parts` gives the content of other parts, such as `numbering` or `header2`, whose names are also their
    relationships' ids. `media` gives pictures by id, and `files` gives (kind, data) by file name.
    """
    files = {name: ("image", data) for name, data in (media or {}).items()} | (files or {})
    links = [(name, name.rstrip("0123456789"), f"{name}.xml") for name in parts]
    links += [(name, kind, f"media/{name}") for name, (kind, _) in files.items()]
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relationships([("main", "officeDocument", main)]))
        archive.writestr(main, prologue + word_part("document", f"{before_body}<w:body>{body}</w:body>"))
        archive.writestr("word/_rels/document.xml.rels", relationships(links))
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", word_part(name, content))
        for name, (_, data) in files.items():
            archive.writestr(f"word/media/{name}", data)
    return output.getvalue()


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, settings=""):
    runs = "".join(it if it.startswith("<") else run(it) for it in content)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def cell(*paragraphs, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{''.join(map(paragraph, paragraphs))}</w:tc>"


def table(*rows, settings=""):
    return f"<w:tbl><w:tblPr>{settings}</w:tblPr>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"


def colour(value):
    return f'<w:color w:val="{value}"/>'


def shading(fill):
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'


def form_field(data, result=None):
    """Return a legacy form field. `result` is the text that it stores, if it stores any."""
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
    separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("separate", "end"))
    stored = "" if result is None else separate + run(result)
    return f"{begin}<w:r><w:instrText> FORM </w:instrText></w:r>{stored}{end}"


def control(settings, content=""):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def shape(fill, content="", *, behind=False, height=200_000):
    """Return a floating rectangle. `fill` is a colour in hexadecimal, or None."""
    painted = f'<a:solidFill><a:srgbClr val="{fill}"/></a:solidFill>' if fill else "<a:noFill/>"
    box = content and f"<wps:txbx><w:txbxContent>{content}</w:txbxContent></wps:txbx>"
    return (
        f'<w:r><w:drawing><wp:anchor behindDoc="{behind:d}"><wp:extent cx="900000" cy="{height}"/>'
        f'<wp:wrapNone/><wps:wsp><wps:spPr><a:prstGeom prst="rect"/>{painted}</wps:spPr>{box}</wps:wsp>'
        "</wp:anchor></w:drawing></w:r>"
    )


def disclosure_form():
    """Return a DOCX with a form, hidden words, a comment, a header and a table."""
    choices = (
        '<w:ddList><w:result w:val="1"/><w:listEntry w:val="has"/><w:listEntry w:val="has not"/></w:ddList>'
    )
    bound = '<w:dataBinding w:xpath="/form[1]/filed[1]"/><w:date><w:dateFormat w:val="MMM d, yyyy"/></w:date>'
    body = (
        paragraph("The invention ", form_field(choices), " been sold.", run(" Or has it?", colour("FFFFFF")))
        + '<w:commentRangeStart w:id="1"/>'
        + paragraph("Filed ", control(bound), " by ", run("Ann", '<w:highlight w:val="black"/>'))
        + '<w:commentRangeEnd w:id="1"/>'
        + paragraph(shape("003366", paragraph(run("Boxed", colour("FFFFFF")))))
        + table(
            "<w:trPr><w:tblHeader/></w:trPr>"
            + cell("Part")
            + cell("Size", settings='<w:gridSpan w:val="2"/>'),
            cell("Seat", settings='<w:vMerge w:val="restart"/>') + cell("5") + cell("9"),
            cell(settings="<w:vMerge/>") + cell() + cell("7", settings=shading("EEEEEE")),
        )
        + '<w:altChunk r:id="more.html"/>'
        + '<w:sectPr><w:headerReference w:type="default" r:id="header1"/></w:sectPr>'
    )
    return word_file(
        body,
        header1=paragraph("CONFIDENTIAL"),
        comments=f'<w:comment w:id="1" w:author="Lee">{paragraph("Check this.")}</w:comment>',
        files={
            "item.xml": ("customXml", "<form><filed>2094-04-09</filed></form>"),
            "more.html": ("aFChunk", "<p>Imported"),
        },
    )
