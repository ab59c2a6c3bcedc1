"""The Councils workspace, on councils that really sat."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core import blobs
from council.convening import DEFAULT_SEATS
from council.models import Council, Statement
from gateway.models import Channel
from tests.console.reading import HOSTILE, queries, read, submit
from tests.council.cast import Cast, holds_out
from tests.council.conftest import Chamber
from tests.support.model_server import ModelServer


@pytest.fixture
def chamber(transactional_db):
    with ModelServer(Cast()) as server:
        yield Chamber(server)


def seats(*names):
    return {f"R{n}": Channel.objects.get(name=name).id for n, name in enumerate(names, 1)}


def test_the_form_starts_one_council_with_its_seats_in_role_order(chamber, owner):
    form, chosen = owner.get("/councils/new?question=Why%3F"), seats(*reversed(chamber.seats))
    assert "Expect 30 to 60 model calls" in form.text
    for _ in range(2):
        notes = SimpleUploadedFile("notes.txt", b"Some notes.")
        sent = submit(owner, form, **chosen, remember="on", files=notes)
    council = Council.objects.get()
    assert json.loads(sent["HX-Trigger"])["boss:done"]["go"] == f"/councils/{council.id}"
    assert {seat.role: seat.channel_id for seat in council.seats.all()} == chosen
    assert (council.question, DEFAULT_SEATS.get()) == ("Why?", list(chosen.values()))
    assert council.task.topic.sources.get().label == "notes.txt"
    assert owner.get(f"/councils/{council.id}/files/report.md").status_code == 409


def test_an_override_covers_only_the_seats_that_it_was_given_for(chamber, owner):
    form = owner.get("/councils/new?question=Why%3F")
    shared = seats("seat1", "seat1", "seat3", "seat4", "seat5")
    preview = owner.post("/councils/seating", shared | {"max_rounds": 7, "max_tokens": 10_000})
    assert "seat1, seat1 share a model family" in preview.text
    assert "Expect 30 to 42" in preview.text
    override = {"allow_sharing": ",".join(shared.values())}
    assert override["allow_sharing"] in preview.text
    assert submit(owner, form, **shared)["X-Problem"] == "not_independent"
    assert submit(owner, form, **seats(*["seat1"] * 5), **override).status_code == 400
    assert not Council.objects.exists()
    submit(owner, form, **shared, **override)
    assert "Not independent" in read(owner, "/councils").text_content()


def test_a_dissent_shows_its_votes_objection_report_and_evidence_all_inert(chamber, owner):
    def opponent(asked, usual):
        raised = [{"severity": "major", "text": HOSTILE}] if asked.round == 2 else []
        return holds_out(asked, usual) | {"objections": raised}

    council = chamber.hold(Cast(R5=opponent), max_rounds=5)
    path = f"/councils/{council.id}"
    page = read(owner, path)
    votes = [each.text_content().strip() for each in page.cssselect("#round-5 .toned")]
    assert votes == ["For"] * 4 + ["Against"]
    assert HOSTILE in page.get_element_by_id("ledger").text_content()
    assert "A major objection is open." in page.get_element_by_id("rules").text_content()
    assert "not adopted" in page.text_content()
    support = page.cssselect(".chart")[0].cssselect("rect")
    assert [bar.get("height") for bar in support] == ["0.00%"] + ["80.00%"] * 4
    assert HOSTILE in read(owner, f"{path}/report").text_content()
    assert queries(owner, path) < 25

    said = Statement.objects.get(round__number=2, role="R5")
    archive = blobs.put(HOSTILE.encode(), "long-term").sha256
    said.replies[0] |= {"files": {"page.mhtml": archive}, "share_link": "javascript:alert(1)"}
    said.save()
    dialog = read(owner, f"{path}/statements/{said.id}")
    [link] = [each.get("href") for each in dialog.iter("a")]
    for file in (owner.get(link), owner.get(f"{path}/files/report.html")):
        assert file["Content-Disposition"].startswith("attachment")
        assert "sandbox" in file["Content-Security-Policy"]
        file.close()
    bundle = zipfile.ZipFile(io.BytesIO(owner.get(f"{path}/files/evidence.zip").getvalue()))
    assert bundle.read("round-02/R5-1/page/page.mhtml") == HOSTILE.encode()


def test_the_list_has_no_query_per_council(chamber, owner):
    chamber.start()
    one = queries(owner, "/councils")
    for _ in range(3):
        chamber.start()
    assert queries(owner, "/councils") == one
