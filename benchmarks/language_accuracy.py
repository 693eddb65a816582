"""False text alarms an hour, and the wrong words that are found, in one language.

    python -m benchmarks.language_accuracy de lines.csv --home german

The input is a manifest with `audio` and `text`, or an audio file beside its `.txt`. It is checked twice: with wrong
words planted in its text, and as it is. Every text defect of the second run counts as false. Words are listed
even where the model would be declared too weak, and the output says whether it would be.
"""

import argparse
import csv
import json
import os
import random
import re
from pathlib import Path
from typing import NamedTuple

import wordfreq
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from benchmarks import stored
from prooflisten.findings import TEXT_KINDS
from prooflisten.proofing.mishearing import Mishearing

SPACING = {"zh": 24, "ja": 24}  # characters between planted words
ALPHABETIC_SPACING = 120
COMMONEST = 20_000


class Planted(NamedTuple):
    file: str
    start: int  # in characters of the changed text
    end: int
    sort: str  # "unlike": any word of about its length; "alike": the nearest in spelling


def read_lines(path: Path) -> dict[Path, str]:
    if path.suffix != ".csv":
        return {path.resolve(): path.with_suffix(".txt").read_text("utf-8").strip()}
    with path.open(encoding="utf-8", newline="") as rows:
        return {(path.parent / row["audio"]).resolve(): row["text"] for row in csv.DictReader(rows)}


def plant(lines: dict[Path, str], language: str, seed: int) -> tuple[dict[Path, str], list[Planted]]:
    """Words are chosen by their spelling alone, so an "alike" one may be a homophone that nobody could find."""
    chance, spacing = random.Random(seed), SPACING.get(language, ALPHABETIC_SPACING)
    shape = "[\u4e00-\u9fff]{2}" if language in SPACING else r"(?<![\w'’-])[^\W\d]{3,}(?![\w'’-])"
    common = [word for word in list(wordfreq.get_frequency_dict(language))[:COMMONEST] if re.fullmatch(shape, word)]
    known, changed, planted, wait = set(common), {}, [], 0
    for audio, text in lines.items():
        done, new = 0, ""
        for match in re.finditer(shape, text):
            word = match[0].casefold()
            if match.start() < wait or word not in known:
                continue
            sort = ("unlike", "alike")[len(planted) % 2]
            other = _other_word(word, sort, common, chance)
            new += text[done : match.start()]
            planted.append(Planted(audio.name, len(new), len(new) + len(other), sort))
            new += other.capitalize() if match[0][0].isupper() else other
            done, wait = match.end(), match.end() + chance.randint(spacing // 2, spacing * 3 // 2)
        changed[audio], wait = new + text[done:], wait - len(text)
    return changed, planted


def _other_word(word: str, sort: str, common: list[str], chance: random.Random) -> str:
    others = [other for other in common if other != word and abs(len(other) - len(word)) <= 2]
    if sort == "unlike":
        return chance.choice(others)
    nearest = process.extract(word, others, scorer=Levenshtein.distance, limit=5)
    return chance.choice([other for other, distance, _ in nearest if distance == nearest[0][1]])


def check(lines: dict[Path, str], name: str, home: Path, language: str) -> list[dict]:
    """Every place of every text defect."""
    manifest = home / f"{name}.csv"
    with manifest.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("audio", "text"), *lines.items()])
    places = stored.check(manifest, home, "--language", language, "--project", name)
    return [place for place in places if place["kind"] in TEXT_KINDS]


def mishearing(home: Path, language: str) -> str:
    """In the last batch."""
    rows = stored.query(
        home,
        """select settings from measurements where metric = 'wer_score'
           and take_id in (select id from takes where batch_id = (select max(id) from batches))""",
    )
    tally = Mishearing.total(json.loads(settings) for (settings,) in rows)
    verdict = "too weak" if tally.is_too_much(language) else "not too weak"
    return f"{tally.misheard} of {tally.words} words misheard: {verdict}" if tally.words else "mishearing not counted"


def is_found(word: Planted, places: list[dict]) -> bool:
    contexts = (place["context"] for place in places if Path(place["file"]).name == word.file)
    return any(each["text_start"] <= word.end and word.start <= each["text_end"] for each in contexts)


def measure(lines: dict[Path, str], home: Path, language: str, seed: int) -> None:
    changed, planted = plant(lines, language, seed)
    found = check(changed, "planted", home, language)
    for sort in ("unlike", "alike"):
        hits = [is_found(word, found) for word in planted if word.sort == sort]
        print(f"{language}: {sum(hits)} of {len(hits)} {sort} words found")
    print(f"{language}, planted: {mishearing(home, language)}")
    alarms = check(lines, "as-it-is", home, language)
    minutes = sum(each["duration_s"] for each in json.loads((home / "report.json").read_bytes())["chapters"]) / 60
    for alarm in alarms:
        print(f"  {Path(alarm['file']).name} {alarm['start_s']:.1f} s {alarm['severity']} {alarm['message']}")
    print(f"{language}: {len(alarms)} false alarms in {minutes:.1f} min, {60 * len(alarms) / minutes:.0f} an hour")
    print(f"{language}, as it is: {mishearing(home, language)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language")
    parser.add_argument("input", type=Path)
    parser.add_argument("--home", type=Path, required=True, help="keeps what was heard, for the next run")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    arguments.home.mkdir(parents=True, exist_ok=True)
    os.environ["PROOFLISTEN_ALWAYS_LIST_WORDS"] = "true"
    measure(read_lines(arguments.input), arguments.home, arguments.language, arguments.seed)


if __name__ == "__main__":
    main()
