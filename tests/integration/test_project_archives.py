"""`project export` and `project import`."""

import gzip
import json
import shutil
import zipfile

import pytest
from typer.testing import CliRunner

from prooflisten import UsageError
from prooflisten.hashing import key_of_file
from prooflisten.store.archive import exporting, opening
from prooflisten.store.archive.copying import archived_tables
from prooflisten_cli.main import app
from tests.support.cli import EXAMPLE_BOOK
from tests.support.homes import Home, altered, exported_book
from tests.support.released import RELEASED

# What says where a row was, and so must differ in another home.
OF_THE_PLACE = {"token", "audio_path", "audio_stamp", "audio_in_store", "superseded"}


def without_ids(value):
    if isinstance(value, dict):
        own = ("id", "key", "cause", "causes", "batches", "since_batch", "project")
        return {k: without_ids(v) for k, v in value.items() if k not in own and not k.endswith("_id")}
    return [without_ids(each) for each in value] if isinstance(value, list) else value


def portable(rows):
    def kept(table, row):
        return {
            k: v
            for k, v in row.items()
            if k not in OF_THE_PLACE and not k.endswith("_at") and (table, k) != ("batches", "fingerprint")
        }

    return {table.name: [kept(table.name, row) for row in rows[table.name]] for table in archived_tables()}


@pytest.fixture
def source(tmp_path_factory):
    return exported_book(tmp_path_factory)


def test_in_an_empty_home_all_is_the_same_and_so_it_is_after_the_way_back(source, tmp_path, postgres_url):
    with Home(tmp_path / "postgres", postgres_url) as home:
        home.run("project", "import", source.archive)
        assert home.answers() == source.answers
        first, back = portable(home.rows()), home.export()
        assert home.check(home.book("next", 4), mode="delivery").id > max(row["id"] for row in first["batches"])
    with Home(tmp_path / "sqlite") as home:
        home.run("project", "import", back)
        assert home.answers() == source.answers
        assert portable(home.rows()) == first
        assert [row["name"] for row in first["projects"]] == ["book"]
        assert source.answers["defects"] and all(first[name] for name in ("productions", "extras", "blocks"))


def test_beside_other_projects_the_work_goes_on_with_nothing_decoded_again(source, tmp_path, postgres_url):
    with Home(tmp_path, postgres_url) as home:
        home.check(home.book("resident", 3.5))
        resident, home.heard = home.answers("resident"), 0
        home.run("project", "import", source.archive)
        assert without_ids(home.answers()) == without_ids(source.answers)
        assert home.answers("resident") == resident
        rows = home.rows()
        (left,) = [chapter for chapter in rows["chapters"] if chapter["removed_by"]]
        assert {batch["id"]: batch["project_id"] for batch in rows["batches"]}[left["removed_by"]] == left["project_id"]
        silent = [take["file"] for take in rows["takes"] if not home.plays(take)]
        assert silent == ["02.wav", "03.wav"]  # recorded over, and deleted, before the export

        home.master("--project", "book", "--cover", source.folder / "cover.png")
        assert key_of_file(tmp_path / "final/01.flac") == key_of_file(source.folder / "final/01.flac")
        shutil.copytree(source.folder / "book", tmp_path / "book")
        batch = home.check("book")
        assert (home.heard, batch.project.name) == (0, "book")
        assert home.defects("--project", "book", "--kind", "substitution")[0]["note"] == "He may say so"
        again = [row for row in home.rows()["defects"] if row["batch_id"] == batch.id and row["take_id"]]
        for name in ("fingerprint", "cause_key"):  # hashes of ids
            assert {row[name] for row in again if row[name]} and {row[name] for row in again} <= {
                row[name] for row in rows["defects"]
            }


def test_a_clash_needs_a_name_and_the_copy_has_decisions_of_its_own(source, tmp_path):
    with Home(tmp_path) as home:
        home.run("project", "import", source.archive)
        with pytest.raises(UsageError, match="--name"):
            home.run("project", "import", source.archive)
        home.run("project", "import", source.archive, "--name", "../copy")
        assert without_ids(home.answers("../copy")) == without_ids(source.answers)
        home.decide(home.defects("--project", "../copy", "--kind", "substitution")[0], "accepted")
        assert home.answers() == source.answers
        assert not (tmp_path / "copy").exists()


def test_an_unfinished_batch_is_exported_as_of_one_moment_and_goes_on_with_retry(tmp_path, monkeypatch):
    def read_rows(connection, table, where):
        if table.name == "takes":
            home.check(home.book("book", 4, 5, 6), mode="delivery")
        return reading(connection, table, where)

    with Home(tmp_path / "a") as home, monkeypatch.context() as patch:
        home.write("book/lines.csv", "audio,text\n01.wav,One.\n02.wav,Two.\n")
        home.check(home.book("book", 4, 5) + "/lines.csv", crash_after=2, project="book")
        reading = exporting.read_rows
        patch.setattr(exporting, "read_rows", read_rows)
        archive = home.export()
    with Home(tmp_path / "b") as home:
        home.run("project", "import", archive)
        assert [batch["state"] for batch in home.rows()["batches"]] == ["cancelled"]
        home.run("retry", 1)
        assert [take["passed"] for take in home.rows()["takes"]] == [False, False]
        assert home.run("export", "--format", "regenerate", "--out", "-")[1].split() == [
            "audio,text",
            "01.wav,One.",
            "02.wav,Two.",
        ]
        (manifest,) = (tmp_path / "b/home/media/manifests").iterdir()
        assert json.loads(gzip.decompress(manifest.read_bytes()))["layouts"][0]["folder"] == ""


def test_the_first_format_opens_with_the_first_schema_and_keeps_its_excerpts(tmp_path):
    """These names are the format. They must never change."""
    first, key = tmp_path / "first.zip", key_of_file(EXAMPLE_BOOK / "01.mp3")
    with zipfile.ZipFile(first, "w") as archive:
        archive.writestr("prooflisten.json", '{"format": 1}')
        archive.write(RELEASED / "home/prooflisten.db", "project.db")
        for excerpt in (RELEASED / "home/media/excerpts").iterdir():
            archive.write(excerpt, f"excerpts/{key}/{excerpt.name}")
        archive.write(EXAMPLE_BOOK / "02.mp3", f"audio/{key_of_file(EXAMPLE_BOOK / '02.mp3')}")
    its_takes = "take_id IN (SELECT takes.id FROM takes JOIN batches ON batches.id = batch_id WHERE project_id = 2)"
    only_book = [
        *(f"DELETE FROM {table} WHERE {its_takes}" for table in ("blocks", "transcripts", "measurements")),
        *(
            f"DELETE FROM {t} WHERE batch_id IN (SELECT id FROM batches WHERE project_id = 2)"
            for t in ("takes", "steps")
        ),
        *(f"DELETE FROM {table} WHERE project_id = 2" for table in ("defects", "chapters", "batches", "lexicon_words")),
        "DELETE FROM projects WHERE id = 2",
    ]
    with Home(tmp_path) as home:
        home.run("project", "import", altered(first, tmp_path / "old.zip", *only_book))
        released = json.loads((RELEASED / "answers/defects.json").read_bytes())["defects"]
        assert [(d["id"], d["decision"], d["note"]) for d in home.defects()] == [
            (d["id"], d["decision"], d["note"]) for d in released
        ]
        assert len(home.media("excerpts")) == 4
        with zipfile.ZipFile(home.export()) as again:
            assert sorted(name.split("/")[0] for name in again.namelist()) == [
                "audio",
                *["excerpts"] * 4,
                "project.db",
                "prooflisten.json",
            ]


def test_a_damaged_huge_or_newer_archive_is_refused_and_leaves_nothing(source, tmp_path, monkeypatch):
    with zipfile.ZipFile(source.archive) as archive:
        last_audio = max(name for name in archive.namelist() if name.startswith("audio/"))
    monkeypatch.setattr(opening, "LARGEST_SMALL_FILE", 4 << 20)
    monkeypatch.setattr(opening, "MOST_GROWTH", 5)
    cases = [
        ("newer prooflisten", [], {"prooflisten.json": '{"format": 2}'}),
        ("newer prooflisten", ["UPDATE prooflisten_version SET version_num = '9999'"], {}),
        ("holds no prooflisten.json", [], {"prooflisten.json": None}),
        ("not a database", [], {"project.db": b"no database" * 100}),
        ("would unpack to", [], {"padding": bytes(20 << 20)}),
        ("is not what its name says", [], {last_audio: b"other sound"}),
        ("more than plain tables", ["CREATE TRIGGER t AFTER UPDATE ON chapters BEGIN SELECT 1; END"], {}),
        ("which it does not hold", ["UPDATE defects SET chapter_id = 999 WHERE step IS NULL"], {}),
        ("wrong kind", ["UPDATE measurements SET value = 'loud'"], {}),
        ("damaged", ["UPDATE batches SET options = json_set(options, '$.profile', 'rules.toml')"], {}),
    ]
    with Home(tmp_path) as home:
        (cut := tmp_path / "cut.zip").write_bytes(source.archive.read_bytes()[:-100])
        with pytest.raises(UsageError, match="damaged"):
            home.run("project", "import", cut)
        for refusal, statements, members in cases:
            with pytest.raises(UsageError, match=refusal):
                home.run("project", "import", altered(source.archive, tmp_path / "bad.zip", *statements, **members))
            assert home.media() == set()
        assert [table for table, rows in home.rows().items() if rows] == ["discards"]


def test_no_row_leads_to_a_file_a_model_or_another_projects_data(source, tmp_path):
    with Home(tmp_path) as home:
        home.book("private", 4)
        home.write("private/01.txt", "Maelis saw the old house by the secret river.")
        home.check("private", project="private")
        home.master("--no-sample", "--mode", "delivery")
        before, private = home.rows(), home.answers("private")
        original, master = before["takes"]
        crafted = altered(
            source.archive,
            tmp_path / "crafted.zip",
            "UPDATE takes SET audio_in_store = 1, audio_key = '{audio_key}', text_key = '{text_key}'".format_map(
                master
            ),
            "UPDATE takes SET audio_in_store = 0, audio_path = '{audio_path}', audio_key = '{audio_key}', "
            "audio_stamp = '{audio_stamp}' WHERE file = '01.wav'".format_map(original),
            f"UPDATE extras SET audio_key = '{master['audio_key']}'",
            f"UPDATE productions SET recipe = json_set(recipe, '$.cover', '{master['audio_key']}')",
            f"UPDATE defects SET cause_key = '{next(filter(None, (d['cause_key'] for d in before['defects'])))}'",
            "UPDATE batches SET token = '../../private' || id, fingerprint = '../lock', voice_model = 'a/folder', "
            "options = json_set(options, '$.speaker.model', 'a/folder')",
            "UPDATE manuscripts SET text = 'Not what its key says.'",
            **{"../escaped": b"x", "audio/../../escaped": b"x"},
        )
        home.run("project", "import", crafted)
        after = home.rows()
        new = {table: [row for row in rows if row not in before[table]] for table, rows in after.items()}
        imported = json.dumps({table.name: new[table.name] for table in archived_tables()}, default=str)
        for foreign in (
            master["audio_key"],
            original["audio_key"],
            master["text_key"],
            "private",
            "a/folder",
            "../lock",
        ):
            assert foreign not in imported
        assert not any(map(home.plays, new["takes"]))
        assert home.answers("private") == private
        assert not list(tmp_path.rglob("escaped"))
        home.check(home.book("honest", 5), project="honest")
        assert home.defects("--project", "honest", "--kind", "substitution")[0]["expected"] == "house"


def test_export_overwrites_only_an_archive_and_names_the_audio_that_it_lacks(tmp_path):
    with Home(tmp_path) as home:
        home.check(home.book("book", 4, 5), mode="delivery")
        with pytest.raises(UsageError, match="would overwrite"):
            home.run("project", "export", "book", "--out", tmp_path / "book/01.wav")
        archive = home.export()
        (tmp_path / "book/01.wav").touch()
        (tmp_path / "book/02.wav").write_bytes(b"changed")
        done = CliRunner().invoke(app, ["project", "export", "book", "--out", str(archive)])
        assert "lacks the audio of 02.wav," in done.stderr
        assert "1 audio file" in done.stdout
