"""Small Word files for tests, built from the XML of their paragraphs."""

from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

_OFFICE = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_OFFICE}/officeDocument/2006/relationships"
NAMESPACES = {"w": f"{_OFFICE}/wordprocessingml/2006/main", "r": _RELATIONS}
_ROOTS = {"header": "hdr", "footer": "ftr"}


def run(text, properties=""):
    properties = properties and f"<w:rPr>{properties}</w:rPr>"
    return f'<w:r>{properties}<w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*content):
    return f"<w:p>{''.join(content)}</w:p>"


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{each}"/></w:r>' for each in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{result}{end}"


def text_box(content):
    """A run with both copies of a text box. It declares its own namespaces, as some libraries write it."""
    box = f"<w:txbxContent>{content}</w:txbxContent>"
    shapes = "http://schemas.microsoft.com/office/word/2010/wordprocessingShape"
    return (
        f'<w:r xmlns:mc="{_OFFICE}/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml" '
        f'xmlns:wp="{_OFFICE}/drawingml/2006/wordprocessingDrawing" xmlns:a="{_OFFICE}/drawingml/2006/main" '
        f'xmlns:wps="{shapes}"><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:inline>'
        f'<wp:extent cx="2000000" cy="500000"/><wp:docPr id="1" name="box"/><a:graphic><a:graphicData uri="{shapes}">'
        f'<wps:wsp><wps:spPr><a:prstGeom prst="rect"/></wps:spPr><wps:txbx>{box}</wps:txbx><wps:bodyPr/></wps:wsp>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict><v:rect><v:textbox>{box}</v:textbox></v:rect></w:pict></mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )


def word_file(body, **parts):
    """Returns a .docx. Each keyword is a kind of part, such as `header`, and is also its relationship's id."""
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    kinds = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    overrides = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{kinds}.{kind}+xml"/>'
        for name, kind in [("document", "document.main"), *zip(parts, parts, strict=True)]
    )

    def relations(targets):
        listed = (
            f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
            for kind, target in targets
        )
        return (
            f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{"".join(listed)}</Relationships>'
        )

    files = {
        "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="png" ContentType="image/png"/>{overrides}</Types>',
        "_rels/.rels": relations([("officeDocument", "word/document.xml")]),
        "word/_rels/document.xml.rels": relations((kind, f"{kind}.xml") for kind in parts),
        "word/media/image.png": bytes(range(256)),
    }
    for name, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
        root = _ROOTS.get(name, name)
        files[f"word/{name}.xml"] = f'<?xml version="1.0"?>\r\n<w:{root} {declared}>{content}</w:{root}>'
    return zipped(files)


def zipped(files, method=ZIP_DEFLATED):
    output = BytesIO()
    with ZipFile(output, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzipped(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
