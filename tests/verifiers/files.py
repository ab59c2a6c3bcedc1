"""Small real files of every kind, made on the spot, and a short way to verify one."""

import io
import random
import struct
import zipfile

import docx
import openpyxl
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from verifiers.engine import verify_file
from verifiers.expectation import Expectation


def verify(folder, name, content, *, snapshots=None, **expect):
    """Stored as a blob is, with no extension."""
    path = folder / "blob"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    expectations = {"it": Expectation(**expect)} if expect else {}
    return verify_file(path, expectations, name=name, want_text=True, snapshots=snapshots)


def codes(report, severity="error"):
    return [item.code for item in report.findings if item.severity == severity]


def said(report):
    return "\n".join(item.message for item in report.findings)


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(entries):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in entries.items():
                archive.writestr(name, content)

    return saved(write)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def image(kind, frames=1):
    noise = random.Random(1)
    first, *rest = (Image.frombytes("RGB", (40, 30), noise.randbytes(3600)) for _ in range(frames))
    more = {"save_all": True, "append_images": rest} if rest else {}
    return saved(lambda buffer: first.save(buffer, kind, **more))


def pdf_writer(*pages):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(300, 300)
        if text:
            content = DecodedStreamObject()
            content.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
            page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
            page.replace_contents(content)
    return writer


def pdf(*pages):
    return saved(pdf_writer(*pages).write)


def word_document():
    document = docx.Document()
    document.add_heading("Backups", 1)
    document.add_paragraph("Keep three copies.")
    for tip in ("One at home", "One away"):
        document.add_paragraph(tip, style="List Bullet")
    document.add_table(1, 2).rows[0].cells[1].text = "in a table"
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    return saved(document.save)


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    return saved(book.save)


def android_manifest():
    def chunk(kind, header, body):
        return struct.pack("<HHI", kind, 8 + len(header), 8 + len(header + body)) + header + body

    strings = ["versionCode", "versionName", "package", "manifest", "org.example.notes", "2.1"]
    offsets, pool = b"", b""
    for text in strings:
        offsets += struct.pack("<I", len(pool))
        pool += struct.pack("<H", len(text)) + text.encode("utf-16-le") + b"\0\0"
    pool_header = struct.pack("<5I", len(strings), 0, 0, 28 + len(offsets), 0)
    tag = struct.pack("<iI6H", -1, 3, 20, 20, 3, 0, 0, 0)
    for name, kind, value in ((0, 0x10, 7), (1, 0x03, 5), (2, 0x03, 4)):
        tag += struct.pack("<iIiHBBI", -1, name, -1, 8, 0, kind, value)
    return chunk(3, b"", chunk(1, pool_header, offsets + pool) + chunk(0x102, bytes(8), tag))


def apk(*block_ids, **entries):
    data = zipped({"AndroidManifest.xml": android_manifest(), **entries})
    if not block_ids:
        return data
    pairs = b"".join(struct.pack("<QI4s", 8, block_id, b"sign") for block_id in block_ids)
    size = struct.pack("<Q", len(pairs) + 24)
    block = size + pairs + size + b"APK Sig Block 42"
    [directory] = struct.unpack("<I", data[-6:-2])
    moved = struct.pack("<IH", directory + len(block), 0)
    return data[:directory] + block + data[directory:-6] + moved
