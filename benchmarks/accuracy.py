"""How many planted faults `prooflisten check` finds and how often it cries wolf, beside a plain diff.

    python benchmarks/accuracy.py BOOK --home DIR

BOOK holds book.csv (a manifest, with each manuscript beside its audio) and truth.json:

    {"01.flac": {"seconds": 212.4, "faults": [{"kind": "wrong_word", "start_s": 8.1, "end_s": 9.0, "note": ""}]}}

The plain diff compares the same transcript with the manuscript, after Whisper's own English normaliser.
"""

import argparse
import json
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import stored
from huggingface_hub import hf_hub_download
from scoring import FAMILIES, GROUPS, Score, score

from prooflisten.proofing.word_errors import proof_chapter
from prooflisten.recognition.hearing import Hearing
from prooflisten.settings import load_settings

SENSITIVITIES = (0.1, 0.3, 0.5, 0.7, 0.9)


def plain_diff(name: str, hearings: list[Hearing], text: str, language: str) -> list[dict]:
    from transformers.models.whisper.english_normalizer import BasicTextNormalizer, EnglishTextNormalizer

    spellings = json.loads(Path(hf_hub_download("openai/whisper-base", "normalizer.json")).read_bytes())
    normalise = EnglishTextNormalizer(spellings) if language == "en" else BasicTextNormalizer()
    heard = []
    for line in (line for hearing in hearings for line in hearing.lines):
        words = normalise(line.text).split()
        heard += [(word, line.start_s + (line.end_s - line.start_s) * at / len(words)) for at, word in enumerate(words)]
    times = [time_s for _, time_s in heard] or [0.0]
    matcher = SequenceMatcher(
        None, normalise(text.replace("’", "'")).split(), [word for word, _ in heard], autojunk=False
    )
    return [
        {
            "file": name,
            "kind": "substitution",
            "message": "",
            "start_s": times[max(start - 1, 0)],
            "end_s": times[min(end, len(times) - 1)],
        }
        for tag, _, _, start, end in matcher.get_opcodes()
        if tag != "equal"
    ]


def at_sensitivity(book: Path, hearings: dict[str, list[Hearing]], language: str, sensitivity: float) -> Score:
    settings, truth = load_settings(sensitivity=sensitivity), json.loads((book / "truth.json").read_bytes())
    defects = []
    for name, heard in hearings.items():
        found = proof_chapter(heard, stored.script(book, name, language), settings, duration_s=truth[name]["seconds"])
        defects += [vars(defect) | {"file": name} for defect in found.defects]
    return score(book, defects)


def report(book: Path, home: Path, language: str, *, verbose: bool) -> None:
    product = score(book, stored.check(book / "book.csv", home, "--language", language))
    hearings = {name: stored.hearings(home, name) for name in json.loads((book / "truth.json").read_bytes())}
    texts = {name: stored.script(book, name).manuscript.text for name in hearings}
    plain = score(book, [d for name in hearings for d in plain_diff(name, hearings[name], texts[name], language)])

    if verbose:
        print(*product.mistakes, sep="\n")
    print(f"{product.hours * 60:.0f} min in {len(hearings)} chapters\n{'':<38}{'prooflisten':<20}plain diff")
    for group, kinds in GROUPS.items():
        rows = [(f"{group} faults found", kinds), *((f"  {kind}", [kind]) for kind in kinds if len(kinds) > 1)]
        for label, some in rows:
            if any(product.planted[kind] for kind in some):
                print(
                    f"{label:<38}{product.recall(some):<20}{plain.recall(some) if group in ('word', 'passage') else ''}"
                )
    for family in FAMILIES:
        beside = plain.false_alarms(family) if family == "text" else ""
        print(f"{f'false {family} alarms an hour (count)':<38}{product.false_alarms(family):<20}{beside}")

    print(f"\n{'sensitivity':<14}{'word faults':<20}{'passage faults':<20}false text alarms an hour")
    for sensitivity in SENSITIVITIES:
        result = at_sensitivity(book, hearings, language, sensitivity)
        found = "".join(f"{result.recall(GROUPS[group]):<20}" for group in ("word", "passage"))
        print(f"{sensitivity:<14}{found}{result.false_alarms('text')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("--home", type=Path, help="keep the results here, so that a second run decodes nothing")
    parser.add_argument("--language", default="en")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each miss and false alarm")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report(arguments.book, arguments.home or Path(scratch), arguments.language, verbose=arguments.verbose)


if __name__ == "__main__":
    main()
