"""The whole loop: check, receive, edit, and a fresh check of the joins.

    python benchmarks/editing.py --raw BOOK HOME --pickups OUT

BOOK is made by build_raw.py and OUT by build_pickups.py; either option may be left out or repeated. It goes on from the
homes of retakes.py and receiving.py, which then decode only the edited files.

The final edit lists are held against the builders' truth. A retake or a faulty reading is cut if none of its sound is
left, and a word is lost if any of its sound is missing. A cut is one join and a pickup two. A join is clean if the
fresh check has no defect within a second of it. The narration has slips of its own, so the limit is on the joins that
have no defect which the unedited file lacked.
"""

import argparse
import json
import math
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
from receiving import run
from retakes import EDGE_S, LEAST_CUT, overlap_s, seconds, words_lost
from stored import query

from prooflisten.audio.edit_list import EditList, Role
from prooflisten.audio.frames import HOP, decibels

LEAST_CLEAN = 0.98
NEAR_S = 1.0
WORD_S, SPEECH_DB = 0.3, 20


def span(start_s: float, end_s: float) -> dict:
    return {"start_s": start_s, "end_s": end_s}


def played(edit_list: EditList, role: Role) -> list[dict]:
    """Spans of the items' own files."""
    items = (item for item in edit_list.items if item.role is role)
    return [span(item.offset / edit_list.rate, (item.offset + item.length) / edit_list.rate) for item in items]


def removed(edit_list: EditList) -> list[dict]:
    edges = [span(0, 0), *played(edit_list, Role.PASSAGE), span(math.inf, math.inf)]
    return [span(one["end_s"], next_["start_s"]) for one, next_ in pairwise(edges)]


def is_gone(sound: dict, edit_list: EditList | None) -> bool:
    return bool(edit_list) and overlap_s(sound, played(edit_list, Role.PASSAGE)) <= EDGE_S


def timed_defects(home: Path) -> list[dict]:
    items = json.loads((home / "defects.json").read_bytes())["defects"]
    return [place for item in items for place in item["places"] if place["start_s"] is not None]


def edit(home: Path, before: list[dict], totals: Counter, mode: str) -> dict[str, EditList]:
    """Each edited chapter's list, by the name of its unedited file. `before` are the defects of those files."""
    ((project, batch),) = query(home, "select project_id, max(id) from batches")
    run(home, "edit", "--project", project, "--out", home / "edited", "--mode", mode)
    made = """select source.file, made.file, outcome from productions join takes made on made.id = take_id
              join takes source on source.id = source_take_id where made.batch_id > ? and outcome is not null"""
    known = {(Path(each["file"]).stem, each["kind"], each["expected"]) for each in before}
    edit_lists, defects = {}, timed_defects(home)
    for source, file, outcome in query(home, made, batch):
        edit_lists[source] = edit_list = EditList.model_validate_json(outcome)
        totals.update(warned=sum(bool(join.warnings) for join in edit_list.joins))
        for at_s in sorted({at_s for join in edit_list.joins for at_s in join.new_s}):
            near = [d for d in defects if d["file"] == file and d["start_s"] - NEAR_S <= at_s <= d["end_s"] + NEAR_S]
            new = [each for each in near if (Path(file).stem, each["kind"], each["expected"]) not in known]
            totals.update(joins=1, clean=not near, only_known=bool(near and not new))
            for defect in near:
                print(f"{file} join at {at_s:.1f} s: {defect['message']}{'' if defect in new else ' (as before)'}")
    return edit_lists


def measure_raw(book: Path, home: Path, totals: Counter, mode: str) -> None:
    run(home, "check", book / "book.csv", "--profile", "none", "--raw")
    edit_lists = edit(home, timed_defects(home), totals, mode)
    for file, chapter in json.loads((book / "truth.json").read_bytes()).items():
        edit_list = edit_lists.get(file)
        for retake in chapter["retakes"]:
            totals.update(retakes=1, cut=is_gone(retake, edit_list))
            if not is_gone(retake, edit_list):
                print(f"{file} {retake['start_s']:.1f} s: some of a {retake['kind']} is left ({retake['cue']})")
        for kept in chapter["kept"]:
            lose(totals, words_lost(kept, removed(edit_list)) if edit_list else 0, file, kept["start_s"])
            totals.update(words=len(kept["text"].split()))


def measure_pickups(out: Path, totals: Counter, mode: str) -> None:
    run(home := out / "home", "check", out / "book" / "book.csv", "--profile", "none")
    before, truths = timed_defects(home), json.loads((out / "truth.json").read_bytes())
    run(home, "pickups", "--out", out / "pack")
    run(home, "receive", out / "reply")
    edit_lists = edit(home, before, totals, mode)
    totals.update(pickups=sum(truth["state"] == "received" for truth in truths))
    totals.update(words=sum(len(path.read_text("utf-8").split()) for path in (out / "book").glob("*.txt")))
    for file, edit_list in edit_lists.items():
        own = [truth for truth in truths if truth["file"] == file]
        for start_s, lost_s in speech_lost(out / "book" / file, edit_list, own):
            lose(totals, math.ceil(lost_s / WORD_S), file, start_s)
        for truth in own:
            joins = [join for join in edit_list.joins if join.edit.text.split() == truth["sentence"].split()]
            items = tuple(item for item in edit_list.items if joins and item.pickup == joins[0].edit.pickup)
            spliced = played(edit_list.model_copy(update={"items": items}), Role.PICKUP)
            is_whole = any(overlap_s(good := span(*each), spliced) >= seconds(good) - EDGE_S for each in truth["good"])
            is_placed = joins and joins[0].old_s[0] - NEAR_S <= truth["start_s"] <= joins[0].old_s[1] + NEAR_S
            totals.update(spliced=(is_right := bool(is_whole and is_placed and is_gone(truth, edit_list))))
            if joins and not is_right:
                print(f"{file} {truth['start_s']:.1f} s: the pickup is clipped or misplaced, or its fault is left")


def speech_lost(path: Path, edit_list: EditList, faults: list[dict]) -> Iterator[tuple[float, float]]:
    """Where a join took speech that was no part of a faulty reading, and how many seconds."""
    samples, rate = soundfile.read(path)
    levels = decibels(np.mean(samples[: len(samples) // HOP * HOP].reshape(-1, HOP) ** 2, axis=1))
    times_s = np.flatnonzero(levels > np.quantile(levels, 0.95) - SPEECH_DB) * HOP / rate
    for fault in faults:
        times_s = times_s[(times_s < fault["start_s"] - EDGE_S) | (times_s > fault["end_s"])]
    for cut in removed(edit_list):
        if (lost_s := np.sum((cut["start_s"] <= times_s) & (times_s < cut["end_s"])) * HOP / rate) > EDGE_S:
            yield cut["start_s"], lost_s


def lose(totals: Counter, words: int, file: str, at_s: float) -> None:
    totals.update(lost=words)
    if words:
        print(f"{file} {at_s:.1f} s: {words} words are lost")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--raw", type=Path, nargs=2, action="append", default=[], metavar=("BOOK", "HOME"))
    parser.add_argument("--pickups", type=Path, action="append", default=[], metavar="OUT")
    parser.add_argument("--unheard", action="store_true", help="leave out the fresh check")
    arguments, totals = parser.parse_args(), Counter()
    mode = "delivery" if arguments.unheard else "audit"
    for book, home in arguments.raw:
        measure_raw(book.resolve(), home.resolve(), totals, mode)
    for out in arguments.pickups:
        measure_pickups(out.resolve(), totals, mode)

    print(f"{totals['cut']} of {totals['retakes']} retakes are cut")
    print(f"{totals['spliced']} of {totals['pickups']} good pickups are whole and in their place")
    print(f"{totals['lost']} of {totals['words']} kept words are lost")
    print(f"{totals['warned']} edits come with a warning")
    if not arguments.unheard:
        print(f"{totals['clean']} of {totals['joins']} joins are clean")
        print(f"{totals['only_known']} of the others have only defects that the unedited file had too")
    is_cut = totals["cut"] >= LEAST_CUT * totals["retakes"]
    is_clean = totals["clean"] + totals["only_known"] >= LEAST_CLEAN * totals["joins"]
    sys.exit(not (totals["joins"] and is_cut and is_clean and not totals["lost"]))


if __name__ == "__main__":
    main()
