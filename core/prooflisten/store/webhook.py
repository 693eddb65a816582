"""The calls that the webhook is owed. Each is written in the transaction that ends its batch, so no crash loses it."""

import json
import secrets
from base64 import b64encode
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import case, func, select, update
from sqlalchemy.orm import Session

from prooflisten.settings.webhook import SECRET_PREFIX
from prooflisten.store.database import Database, now, upsert
from prooflisten.store.tables import Batch, BatchState, Take, Webhook, WebhookCall
from prooflisten.store.verdicts import batch_reasons

FIRST_PAUSE_S, LONGEST_PAUSE_S = 2, 3600
MOST_ATTEMPTS = 84  # three days of them. Counted, not timed, so that a call outlasts any time with no sender running


@dataclass(frozen=True, kw_only=True)
class Trouble:
    failing: int  # calls that will be tried again
    given_up: int  # since the last that was delivered
    cause: str

    def __str__(self) -> str:
        counts = {"failing": self.failing, "given up": self.given_up}
        told = [f"{n} {'is' if n == 1 else 'are'} {state}" for state, n in counts.items() if n]
        return f"{', and '.join(told)}: {self.cause}"


def enrol(database: Database) -> str:
    """From now on every batch's end is noted, whatever the settings of the process that ends it. Gives the secret."""
    with database.read() as session:
        if secret := session.scalars(select(Webhook.secret)).first():
            return secret
    with database.write() as session:
        made = SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()
        session.execute(upsert(session, Webhook).values(id=1, secret=made).on_conflict_do_nothing())
        return session.scalars(select(Webhook.secret)).one()


def announce(session: Session, batch: Batch) -> None:
    """For a batch that has just ended."""
    if session.scalar(select(Webhook.id)) is None:
        return
    counts = select(func.count(), func.count(case((Take.passed.is_(True), 1)))).where(Take.batch_id == batch.id)
    chapters, passed = session.execute(counts).one()
    has_passed = batch.state == BatchState.DONE and passed == chapters and not batch_reasons(session, batch)
    data = {
        "id": batch.id,
        "project": batch.project.name,
        "project_id": batch.project_id,
        "state": batch.state,
        "makes": batch.makes,
        "is_reply": bool(batch.is_reply),
        "passed": None if batch.is_reply else has_passed,
        "chapters_total": chapters,
        "chapters_passed": passed,
    }
    moment = batch.finished_at or now(session)
    body = json.dumps({"type": f"batch.{batch.state}", "timestamp": moment.isoformat(), "data": data})
    session.add(WebhookCall(batch_id=batch.id, body=body, created_at=moment, due_at=moment))


def claim_call(database: Database, for_s: float) -> WebhookCall | None:
    """A call that is due, which no other sender gets for that long. New ones go before those that have failed."""
    while True:
        with database.read() as session:
            due = select(WebhookCall).where(WebhookCall.due_at <= now(session))
            if not (call := session.scalar(due.order_by(WebhookCall.attempts, WebhookCall.due_at).limit(1))):
                return None
        with database.write() as session:
            unclaimed = update(WebhookCall).filter_by(message_id=call.message_id, due_at=call.due_at)
            held = unclaimed.values(attempts=call.attempts + 1, due_at=now(session) + timedelta(seconds=for_s))
            if claimed := session.scalars(held.returning(WebhookCall)).first():
                return claimed


def settle_call(database: Database, call: WebhookCall, error: str | None) -> None:
    undelivered = update(WebhookCall).filter_by(message_id=call.message_id, delivered_at=None).values(error=error)
    pause = timedelta(seconds=min(FIRST_PAUSE_S * 2 ** (call.attempts - 1), LONGEST_PAUSE_S))
    with database.write() as session:
        if error is None:
            session.execute(undelivered.values(due_at=None, delivered_at=now(session)))
        else:
            session.execute(undelivered.values(due_at=now(session) + pause if call.attempts < MOST_ATTEMPTS else None))


def trouble_with_calls(session: Session) -> Trouble | None:
    last_delivered = session.scalar(
        select(func.max(WebhookCall.created_at)).where(WebhookCall.delivered_at.is_not(None))
    )
    troubled = select(WebhookCall.error).where(WebhookCall.error.is_not(None))
    if last_delivered:
        troubled = troubled.where(WebhookCall.due_at.is_not(None) | (WebhookCall.created_at > last_delivered))
    if not (cause := session.scalar(troubled.order_by(WebhookCall.created_at.desc()).limit(1))):
        return None
    total, failing = session.execute(troubled.with_only_columns(func.count(), func.count(WebhookCall.due_at))).one()
    return Trouble(failing=failing, given_up=total - failing, cause=cause)
