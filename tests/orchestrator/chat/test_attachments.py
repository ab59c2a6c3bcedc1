import base64
import io

import docx
import openpyxl
from PIL import Image

from conversations.sources import stage_upload


def saved(name, save):
    file = io.BytesIO()
    save(file)
    return stage_upload(name, [file.getvalue()])


def photo():
    return saved("photo.png", lambda file: Image.new("RGB", (3136, 100), "red").save(file, "PNG"))


def sent_images(request):
    parts = request.body["messages"][-1]["content"]
    urls = [
        part["image_url"]["url"] for part in parts if "image_url" in part and isinstance(part, dict)
    ]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def test_documents_reach_the_model_as_text_and_stay_for_the_follow_up(chat, model):
    letter, book = docx.Document(), openpyxl.Workbook()
    letter.add_paragraph("The lease ends in March.")
    for row in (["item", "price"], ["oven", 12000]):
        book.active.append(row)
    table = stage_upload("prices.csv", ["名称,价格\n黄油,180\n".encode()])

    answer = chat(
        "", attachments=[saved("lease.docx", letter.save), saved("kit.xlsx", book.save), table]
    )
    chat("And the oven?")

    assert answer.notices == []
    for request in model.requests:
        assert all(text in request.prompt for text in ("ends in March", "12000", "黄油"))


def test_an_image_goes_only_to_a_channel_that_passed_the_image_test(chat, model):
    answer = chat("What is this?", attachments=[photo()])
    assert answer.status == "done"
    assert "photo.png: The image was not sent" in answer.notice_texts[0]
    assert "you were not given it" in model.requests[0].prompt
    assert sent_images(model.requests[0]) == []

    assert chat("Now look.", channel=model.channel("eyes", images=True)).notices == []
    assert [image.size for image in sent_images(model.requests[1])] == [(1568, 50)]


def test_the_owner_is_told_of_a_file_that_was_unreadable_or_cut(chat, model):
    broken = stage_upload("report.pdf", [b"%PDF-1.7 and then nothing"])
    long = stage_upload("log.txt", [b"All is well today.\n" * 3000])
    answer = chat(
        "Read these.", attachments=[broken, long], channel=model.channel("tight", window=8000)
    )
    assert answer.status == "done"
    assert [notice.partition(":")[0] for notice in answer.notice_texts] == ["report.pdf", "log.txt"]
