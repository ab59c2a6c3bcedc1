"""Small plans, and a scripted model that plans, writes and reviews them honestly."""

import re

GUIDE = (
    "# Backing up a home NAS\n\n"
    "Keep three copies of your files on two kinds of storage, and keep one copy at another "
    "address. Test a restore every month."
)


def task(key="guide", **fields):
    return {
        "id": key,
        "title": f"Write {key}",
        "goal": f"Explain backups for a home NAS ({key})",
        "deliverables": [{"name": f"{key}.md", "type": "document"}],
        "criteria": [
            {
                "id": "long",
                "text": "At least 20 words",
                "method": "check",
                "expect": {"min_words": 20},
            },
            {"id": "offsite", "text": "Names an off-site copy", "method": "review"},
        ],
    } | fields


def outside_task(key="guide", **fields):
    return task(key, capability="external.delivery/v1", **fields)


def plan(*tasks, **fields):
    return {"goal": "A backup guide for my NAS", "tasks": list(tasks) or [task()]} | fields


def evidence_in(request):
    """Each piece of evidence in a review prompt: its id, its deliverable and its text."""
    pattern = r'<evidence id="(\w+)" of="([^"]*)"[^>]*>\n(.*?)\n</evidence id="\1">'
    return re.findall(pattern, request.prompt, re.DOTALL)


def criteria_in(request):
    """Each criterion's id in a review prompt, and its deliverable where there are several."""
    listed = request.prompt.rpartition("</evidence")[2]
    return re.findall(r"^- (\S+?)(?: \((.+?)\))?: ", listed, re.MULTILINE)


def review(request, verdict="accept", **changes):
    """A valid review, with a real quote for each criterion. `changes` alter every verdict."""
    evidence = evidence_in(request)
    verdicts = []
    for criterion, deliverable in criteria_in(request):
        cited, _, text = next(each for each in evidence if deliverable in ("", each[1]))
        verdicts.append(
            {
                "criterion_id": criterion,
                "verdict": verdict,
                "evidence_id": cited,
                "quote": " ".join(text.split()[:12])[:200],
                "reason": "Add a restore drill." if verdict == "rework" else "It says so.",
            }
            | changes
        )
    return {"verdicts": verdicts}


class Script:
    """For ModelServer. `plan`, `work` and `review` are answers, or functions of the request."""

    def __init__(self, **answers):
        self.plan, self.work, self.review = plan(), GUIDE, review
        self.impact = {"summary": "Later tasks may be out of date.", "affected": []}
        vars(self).update(answers)

    def __call__(self, request):
        answer = getattr(self, request.contract or "work", "OK")
        return answer(request) if callable(answer) else answer
