"""What `pickups` and `receive` print."""

from collections import Counter

from prooflisten.inputs.files import notice_about
from prooflisten.reports.files import to_json
from prooflisten.reports.pickup_pack.records import PickupRecord, Pickups, outcome_of_reply, records_of
from prooflisten.store.database import Database
from prooflisten.store.pickups import State, pickups_of
from prooflisten.store.tables import Batch
from prooflisten_cli.exits import Exit
from prooflisten_cli.terminal import Styled, clock_time, counted, print_table, say

QUOTED_CHARACTERS = 40
STYLES = {State.RECEIVED: "green", State.MISSING: "yellow", State.WRONG: "red", State.UNLIKE: "red"}


def conclude_reply(database: Database, batch_id: int, *, as_json: bool = False) -> Exit:
    """Pickups that are missing or wrong are findings. Only a file that could not be listened to is a failure."""
    with database.read() as session:
        batch = session.get_one(Batch, batch_id)
        outcome = outcome_of_reply(session, batch)
    found = records_of(pickups_of(database, batch.project_id))
    if as_json:
        print(to_json(outcome.model_dump(mode="json") | found.model_dump(mode="json")))
    else:
        print_states(found)
    empty = [each.file for each in outcome.files if each.duration_s and not each.attempts]
    for notice in notice_about(empty, "no pickup was found there"):
        say(f"note: {notice}")
    for error in outcome.errors:
        say(f"error: {error}")
    return Exit.UNCHECKED if outcome.errors else Exit.RAN


def print_states(found: Pickups) -> None:
    """Of those that were asked for and are not done."""
    if records := [record for record in found.pickups if record.state in STYLES]:
        header = "Pickup", "File", "Sentence", "State", "Best attempt", "Why"
        print_table(header, map(_row, records), right=("Pickup",))
        print()
    counts = Counter(record.state for record in records)
    print(
        f"{counts[State.RECEIVED]} of {counted(len(records), 'pickup')} received; {counts[State.MISSING]} missing, "
        f"{counts[State.WRONG]} still wrong, {counts[State.UNLIKE]} unlike their surroundings."
    )


def _row(record: PickupRecord) -> tuple[object, ...]:
    sentence, best = record.sentence, next(iter(record.attempts), None)
    return (
        record.number,
        record.file,
        sentence if len(sentence) <= QUOTED_CHARACTERS else f"{sentence[:QUOTED_CHARACTERS].rsplit(' ', 1)[0]} …",
        Styled(record.state, STYLES[record.state]),
        best and f"{best.file} {clock_time(best.start_s, 1)}",
        "; ".join(record.reasons),
    )
