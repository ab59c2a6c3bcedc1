"""Using a page as a browser would, with Django's test client."""

import json

import lxml.html
from django.db import connection
from django.test.utils import CaptureQueriesContext

# A page that let this become markup would not hold it as text.
HOSTILE = "<img src=x onerror=alert(1)>"


def read(owner, path):
    response = owner.get(path)
    assert response.status_code == 200, response.text
    return lxml.html.fromstring(response.text)


def press(owner, page, label):
    """The first button with this label. If it opens a dialog, submit() takes the response."""
    button = next(each for each in page.iter("button") if each.text_content().strip() == label)
    values = json.loads(button.get("hx-vals", "{}"))
    if url := button.get("hx-post"):
        return owner.post(url, values)
    return owner.get(button.get("hx-get"), values)


def submit(owner, response, **changes):
    [form] = lxml.html.fromstring(response.text).xpath(
        "//main//form[@hx-post] | //*[@class='dialog']"
    )
    return owner.post(form.get("hx-post"), dict(form.form_values()) | changes)


def queries(owner, path):
    with CaptureQueriesContext(connection) as made:
        read(owner, path)
    return len(made)
