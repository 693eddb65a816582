"""A folder and a file whose names are not UTF-8, beside a link that leads to itself."""

import os

import soundfile

from tests.support.sounds import speech


def test_they_go_through_check_its_reports_defects_export_and_a_second_check(cli):
    book = cli.folder / os.fsdecode(b"B\xfccher")
    book.mkdir()
    with (book / os.fsdecode(b"caf\xe9.wav")).open("wb") as file:
        soundfile.write(file, speech(seconds=6), 16_000, format="WAV")
    (book / "loop.wav").symlink_to("loop.wav")

    for _ in range(2):
        assert "a loop of links" in cli.run("check", book, "--mode", "delivery", status=3).stderr
        durations = {chapter["file"]: chapter["duration_s"] for chapter in cli.read("report.json")["chapters"]}
        assert durations == {"caf\\xe9.wav": 6, "loop.wav": None}
    defects = cli.json("defects")["defects"]
    assert {(d["file"], d["kind"]) for d in defects if d["severity"] == "ERROR"} == {("loop.wav", "missing")}
    assert "xe9.wav" in (cli.home / "report.html").read_text(encoding="utf-8")
    cli.run("export", "--format", "pickups", "--out", "list.csv")
    assert "caf\\xe9.wav" in (cli.folder / "list.csv").read_text(encoding="utf-8")
