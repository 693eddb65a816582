"""How many retakes `check --raw` cuts, and whether it cuts anything else.

    python benchmarks/retakes.py BOOK --home HOME [--without-manuscript]

BOOK is made by build_raw.py. A retake counts as cut if none of its sound is left, cue and chatter included. A kept word
counts as lost if a cut takes any of its sound. A HOME that has checked the book decodes nothing again.
"""

import argparse
import json
import math
import sys
from collections import Counter
from pathlib import Path

from stored import check

LEAST_CUT = 0.95
EDGE_S = 0.03  # a sound's edges are known to a few frames


def overlap_s(span: dict, cuts: list[dict]) -> float:
    return sum(max(0, min(span["end_s"], cut["end_s"]) - max(span["start_s"], cut["start_s"])) for cut in cuts)


def seconds(span: dict) -> float:
    return span["end_s"] - span["start_s"]


def words_lost(kept: dict, cuts: list[dict]) -> int:
    lost_s = overlap_s(kept, cuts)
    return math.ceil(len(kept["text"].split()) * lost_s / seconds(kept)) if lost_s > EDGE_S else 0


def score(truth: dict, defects: list[dict]) -> bool:
    planted, cut, totals = Counter(), Counter(), Counter()
    for file, chapter in truth.items():
        cuts = [defect for defect in defects if defect["file"] == file and defect["kind"] == "retake"]
        for retake in chapter["retakes"]:
            left_s = seconds(retake) - overlap_s(retake, cuts)
            for group in ("all", retake["kind"], f"cue: {retake['cue']}"):
                planted[group] += 1
                cut[group] += left_s <= EDGE_S
            if left_s > EDGE_S:
                print(
                    f"{file} {retake['start_s']:.1f} s: {left_s:.2f} s of a {retake['kind']} is left ({retake['cue']})"
                )
        for kept in chapter["kept"]:
            totals.update(words=len(kept["text"].split()), lost=(lost := words_lost(kept, cuts)))
            if lost:
                print(f"{file} {kept['start_s']:.1f} s: {lost} words are lost of {kept['text']!r}")
        totals.update(listed=len(cuts), false=sum(not overlap_s(each, chapter["retakes"]) for each in cuts))
    for group in sorted(planted):
        print(f"{group:24}{cut[group]:4} of {planted[group]:3} cut")
    others = Counter(
        defect["kind"] for defect in defects if defect["kind"] != "retake" and defect["start_s"] is not None
    )
    print(f"{cut['all'] / planted['all']:.1%} cut; {totals['lost']} of {totals['words']} kept words lost")
    print(f"{totals['listed']} retakes listed, {totals['false']} of them false; other timed defects: {dict(others)}")
    return cut["all"] >= LEAST_CUT * planted["all"] and not totals["lost"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("--home", type=Path, required=True)
    parser.add_argument("--without-manuscript", action="store_true")
    arguments = parser.parse_args()
    truth, manifest = json.loads((arguments.book / "truth.json").read_bytes()), arguments.book / "book.csv"
    if arguments.without_manuscript:
        manifest = arguments.book / "recordings.csv"
        manifest.write_text("audio,manuscript,character\n" + "".join(f"{file},,{file}\n" for file in truth))
    sys.exit(not score(truth, check(manifest, arguments.home, "--raw")))


if __name__ == "__main__":
    main()
