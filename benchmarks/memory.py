"""How well the product remembers, and how fast.

Run it from the checkout, on a quiet machine:
    python -m benchmarks.memory [recall] [decisions] [speed] [--locomo FILE] [--postgres]
"""

import argparse
import json
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support.processes import Boss
from tests.support.servers import Postgres

DATA = Path(__file__).parent / "data"
PARTS = ("recall", "decisions", "speed")


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def locomo(path, folder):
    """Each conversation as a file to import, with its questions of categories 1 to 4."""
    for sample in json.loads(path.read_text()):
        talk = sample["conversation"]
        turns = [
            {
                "id": turn["dia_id"],
                "speaker": turn["speaker"],
                "time": talk[f"{sitting}_date_time"],
                "text": f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
            }
            for sitting, its_turns in talk.items()
            if isinstance(its_turns, list)
            for turn in its_turns
        ]
        questions = [each for each in sample["qa"] if each["category"] < 5 and each["evidence"]]
        yield write_lines(folder / f"{sample['sample_id']}.jsonl", turns), questions


def recall_at_10(boss, conversation, questions):
    """For each question, the share of its evidence among the first ten hits. Prints the mean."""
    topic = ("--topic", conversation.stem)
    boss("memory", "import", conversation, *topic)
    asked = "\n".join(each["question"] for each in questions)
    lines = boss("memory", "search", *topic, "--json", input=asked, timeout=600).stdout
    shares = []
    for each, line in zip(questions, lines.strip().split("\n"), strict=True):
        found = {hit["id"] for hit in json.loads(line)["hits"]}
        shares.append(statistics.mean(turn in found for turn in each["evidence"]))
    print(f"| {conversation.stem} | {len(shares)} | {statistics.mean(shares):.3f} |")
    return shares


def report_recall(boss, locomo_file):
    print("| Conversation | Questions | Evidence recall at 10 |\n|---|---|---|")
    labelled = (DATA / "chinese-questions.jsonl").read_text("utf-8").splitlines()
    recall_at_10(boss, DATA / "chinese-conversation.jsonl", list(map(json.loads, labelled)))
    if locomo_file:
        samples = locomo(locomo_file, boss.workdir)
        shares = [share for sample in samples for share in recall_at_10(boss, *sample)]
        print(f"| LoCoMo, all | {len(shares)} | {statistics.mean(shares):.3f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--locomo", type=Path, help="a file in LoCoMo's format")
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if options.postgres else None
        for part in options.parts or PARTS:
            env = {"BOSS_DATABASE_URL": postgres.new_database()} if postgres else {}
            boss = Boss(folder / part, folder, **env)
            if part == "recall":
                report_recall(boss, options.locomo)
            else:
                boss("token", "list")
                code = f"from benchmarks.memory_{part} import report; report()"
                print(boss.python(code, timeout=1800))
            print()


if __name__ == "__main__":
    main()
