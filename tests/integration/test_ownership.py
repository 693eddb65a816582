"""Export, import and delete follow the tables' metadata. These fail when the schema gains what that cannot tell."""

from sqlalchemy import JSON, Integer

from prooflisten.store.archive.copying import archived_tables
from prooflisten.store.file_path import FilePath
from prooflisten.store.ownership import AUDIO_KEYS_IN_JSON, TABLES, project_tables, referred_table

OF_THE_HOME = {"hosts", "webhook", "discards"}
# Before adding a column here, see that it holds no row's id, no audio key, no path, and no hash of an id.
PLAIN = {
    "batches": "priority notices options checks lexicon",
    "blocks": "block_index run turns layout frames hearing score",
    "chapters": "position",
    "defects": "ordinal context",
    "extras": "key outcome",
    "idempotency_keys": "key digest",
    "listened": "spans",
    "manuscripts": "key pages sections",
    "measurements": "settings",
    "pickup_attempts": "wrong unlike blemishes",
    "pickups": "number text_start",
    "productions": "key time_map",
    "steps": "parcel run attempts lease_token",
    "takes": "parcel prepare_key decode_key score_key prepared voice part reasons",
    "transcripts": "block_index line",
}
HASHES_MADE_ANEW = {"batches.token", "batches.fingerprint", "defects.fingerprint", "defects.cause_key"}


def test_every_table_leads_to_a_project():
    assert set(TABLES) - {table.name for table in project_tables()} == OF_THE_HOME | {"manuscripts"}


def test_every_column_that_could_hold_an_id_or_a_key_is_accounted_for():
    def is_followed(column):
        is_own_id = column is column.table.autoincrement_column and column.name == "id"
        is_known = str(column) in (*AUDIO_KEYS_IN_JSON, *HASHES_MADE_ANEW, "takes.manuscript_key", "takes.text_key")
        is_media = column.name.endswith("audio_key") or isinstance(column.type, FilePath)
        return is_own_id or is_known or is_media or referred_table(column) in archived_tables()

    def is_suspect(column):
        has_such_a_name = column.name.endswith(("id", "key", "token", "fingerprint", "digest", "path"))
        return (
            has_such_a_name
            or column.foreign_keys
            or isinstance(getattr(column.type, "impl", column.type), Integer | JSON)
        )

    unknown = {
        table.name: " ".join(column.name for column in table.columns if is_suspect(column) and not is_followed(column))
        for table in archived_tables()
    }
    assert {table: names for table, names in unknown.items() if names} == PLAIN


def test_deleting_a_row_of_a_large_table_scans_no_other():
    for table in TABLES.values():
        whole = [index for index in table.indexes if index.dialect_options["sqlite"]["where"] is None]
        keys = [*whole, *(each for each in table.constraints if each not in table.foreign_key_constraints)]
        indexed = {next(iter(key.columns)) for key in keys if len(key.columns)}
        large = [key.parent for key in table.foreign_keys if key.column.table.name not in ("projects", "batches")]
        assert [str(column) for column in large if column not in indexed] == []
