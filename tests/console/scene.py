"""Realistic work for looking at pages: several states, two languages and awkward names."""

from tests.support.model_server import Reply
from tests.support.plans import Script, evidence_in, outside_task, plan, review, task

GUIDE = """Keep **three copies** of your files on two kinds of storage, and keep one copy at \
another address. A mirrored pool survives a dead disk, but not a deleted folder.

## The three copies

| Copy | Where | How often |
|---|---|---|
| Working | The NAS | Snapshots every hour |
| Local | A USB disk | Every night |
| Off-site | Object storage, encrypted | Every week |

## Prove that it works

1. Restore one folder to an empty directory every month.
2. Compare it with `diff -r`.
3. Keep the encryption key on paper, away from the NAS.
"""
INVENTORY = "folder,size_gb,can be replaced\nPhotos,640,no\nDocuments,12,no\nFilms,2100,yes\n"
LONG = (
    "为全家人的照片和重要文件制定一份可以长期坚持执行的异地备份与灾难恢复方案并比较三种云存储的费用"
)
CHINESE = "# 异地备份方案\n\n每周把照片和文件加密后上传到对象存储，每月做一次恢复演练。"


def _file(name, kind="document"):
    return [{"name": name, "type": kind}]


def _judged(text, method="review"):
    return [{"id": "meets", "text": text, "method": method}]


BACKUP = plan(
    task(
        "inventory",
        title="List what is on the NAS",
        goal="List the folders, as CSV",
        deliverables=_file("inventory.csv", "data.output"),
        criteria=_judged("Says which folders can be replaced"),
    ),
    task("options", title="Compare off-site storage", goal="Compare three off-site options"),
    task(
        "guide",
        title="Write the backup guide",
        goal="Explain 3-2-1 backups for this NAS",
        depends_on=["inventory", "options"],
        deliverables=_file("backup-guide.md"),
        criteria=[*task()["criteria"], *_judged("My family could follow it", "owner")],
    ),
    task("checklist", title="Make a restore checklist", depends_on=["guide"]),
    goal="Write a backup plan for my home NAS, with an off-site copy and a restore drill",
    summary="List the data and compare off-site storage, then write the guide and a checklist.",
    assumptions=["The NAS holds about 3 TB, and the upload is slow."],
    risks=["Storage prices may have changed."],
)
AWKWARD = plan(
    task(
        "short",
        title=LONG,
        goal=f"中文：{LONG}",
        deliverables=_file(f"{LONG}.md"),
        criteria=[
            {
                "id": "long",
                "text": "不少于五百字，并且说明每一种方案的恢复步骤",
                "method": "check",
                "expect": {"min_words": 500},
            }
        ],
    ),
    outside_task(
        "photo", title="拍一张硬盘标签的照片" + "x" * 60, deliverables=_file("label.png", "media")
    ),
    task("broken", title="询问供应商报价", goal="FAIL"),
    task("risky", title="删除旧的快照", risk_tags=["delete_data"]),
    goal=LONG,
)
SIMPLE = plan(task(title="Write the guide"), goal="A short guide to snapshots")


def _work(request):
    if "FAIL" in request.prompt:
        return Reply("The model is overloaded.", status=400)
    if "List the folders, as CSV" in request.prompt:
        return INVENTORY
    if "@@plan" in request.prompt:
        return "RAID survives a dead disk, but is **not a backup**: a deletion reaches them all."
    return CHINESE if "中文：" in request.prompt else GUIDE


def _review(request):
    answer = review(request, reason="The guide says so in its first paragraph.")
    for verdict in answer["verdicts"] if "another address" in evidence_in(request)[0][2] else []:
        offsite = verdict["criterion_id"] == "offsite"
        verdict["quote"] = (
            "keep one copy at another address"
            if offsite
            else "A mirrored pool survives a dead disk"
        )
    return answer


def script():
    return Script(plan=BACKUP, work=_work, review=_review)
