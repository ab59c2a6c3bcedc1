"""JUnit XML. Results are counted from the test cases, since totals are easily wrong."""

from xml.etree.ElementTree import Element

from verifiers import limits
from verifiers.reading import Reading
from verifiers.report import Finding, excerpt, finding

ROOTS = ("testsuites", "testsuite")


def read(root: Element) -> Reading:
    cases = list(root.iter("testcase"))
    outcomes = [_outcome(case) for case in cases]
    counts = {key: outcomes.count(key) for key in ("failure", "error", "skipped")}
    ran = len(cases) - counts["skipped"]
    broken = [
        case
        for case, outcome in zip(cases, outcomes, strict=True)
        if outcome in ("failure", "error")
    ]
    findings = [_failed(case) for case in broken[: limits.LISTED]]
    if len(broken) > limits.LISTED:
        findings.append(
            finding("%(count)s tests failed in all.", code="test-failed", count=len(broken))
        )
    if not broken and any(_reports_trouble(suite) for suite in root.iter() if suite.tag in ROOTS):
        findings.append(
            finding("A suite reports failures or errors outside its test cases.", "test-failed")
        )
    if not ran:
        findings.append(finding("No test ran.", code="no-tests"))
    findings.append(
        finding(
            "A test log shows what its author says happened. The tests were not run here.",
            code="claimed",
            severity="info",
        )
    )
    facts = {
        "test_log": True,
        "tests": len(cases),
        "failures": counts["failure"],
        "errors": counts["error"],
        "skipped": counts["skipped"],
    }
    return Reading(facts, findings, measures={"tests": lambda: ran})


def _outcome(case: Element) -> str:
    for tag in ("failure", "error", "skipped"):
        if case.find(tag) is not None:
            return tag
    # GoogleTest and CTest say it in an attribute.
    status = case.get("status", "")
    if status in ("fail", "failed"):
        return "failure"
    return "skipped" if status in ("notrun", "disabled", "skipped") else "passed"


def _reports_trouble(suite: Element) -> bool:
    declared = any(suite.get(key, "").strip("0. ") for key in ("failures", "errors"))
    return declared or any(child.tag in ("failure", "error") for child in suite)


def _failed(case: Element) -> Finding:
    reasons = (
        child.get("message") or child.text for child in case if child.tag in ("failure", "error")
    )
    return finding(
        "The test %(test)s failed: %(reason)s",
        code="test-failed",
        test=excerpt(".".join(filter(None, (case.get("classname"), case.get("name")))), 160),
        reason=excerpt(next(reasons, None) or "—", 200),
    )
