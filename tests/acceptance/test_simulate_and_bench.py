import json

import pytest
import soundfile

from prooflisten.errors import ModelError
from prooflisten.recognition.slot import RecogniserSlot
from prooflisten.settings import load_settings
from prooflisten_workers.bench.audio import as_captured
from prooflisten_workers.bench.drain import busy_recogniser
from tests.support.cli import EXAMPLE_BOOK

CHAPTER = EXAMPLE_BOOK / "01.mp3"
TOTAL_KEYS = {"blocks", "audio_s", "prep_s", "decode_s", "rtf", "max_block_work_s", "model_load_s", "peak_rss_mb"}
OWN_STAGES = """
import time

class Stages:
    def speech(self, seconds): return [(seconds / 2, b""), (seconds, b"")]
    def recognise(self, audio): time.sleep(0.02); return "word"
    def answer(self, text): return text.split()
    def synthesise(self, chunk): return chunk
"""


def figures(cli, *arguments, **options):
    return json.loads(cli.run(*arguments, "--json", "-", **options).stdout)


def write_blocks(cli, decode_s):
    blocks = [{"audio_s": 10, "end_s": end_s, "prep_s": 2, "decode_s": decode_s} for end_s in (10, 20)]
    (cli.folder / "t.json").write_text(json.dumps({"blocks": blocks}))


def test_simulate_gives_a_table_json_and_a_plot(cli):
    write_blocks(cli, decode_s=10)
    done = cli.run("simulate", "t.json", "--json", "out.json", "--plot", "lag.PNG")
    report = json.loads((cli.folder / "out.json").read_text())
    assert report["lag"]["1"] == {"max_lag_s": 14, "final_lag_s": 14}
    assert (report["lag_x2"]["1"]["max_lag_s"], report["total"]["rtf"], set(report["total"])) == (18, 1.2, TOTAL_KEYS)
    assert ["1", "14.00", "s", "14.00", "s", "18.00", "s", "grows"] in [row.split() for row in done.stdout.splitlines()]
    assert (cli.folder / "lag.PNG").read_bytes().startswith(b"\x89PNG")


def test_simulate_spreads_tracks_and_a_batch_over_hosts(cli):
    write_blocks(cli, decode_s=1)
    report = figures(cli, "simulate", "t.json", "--tracks", 7, "--hosts", 2, "--repeat", 8)
    assert report["live"] == {"tracks": 7, "hosts": 2, "tracks_per_host": 4, "hosts_needed": 3}
    assert report["bounded"] == {"1": True, "2": True, "4": False}
    assert report["batch"]["finish_s"] == pytest.approx({"1": 48, "2": 24}, rel=0.1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["simulate"], "either a FILE"),
        (["simulate", "absent.json"], "absent.json: No such file"),
        (["simulate", "t.json", "--plot", "lag.gif"], "lag.gif: cannot plot"),
        (["simulate", "--batch", "9"], "no batch 9"),
        (["bench", "blocks", "--block-seconds", "0"], "--block-seconds"),
        (["bench", "verdict", "--audio-seconds", "10"], "a whole 30 s block"),
        (["bench", "latency", "--speech", "nan"], "--speech"),
        (["bench", "latency", "--stages", "absent:stages"], "No module named 'absent'"),
    ],
)
def test_wrong_usage_is_one_line_that_names_the_cause(cli, arguments, cause):
    write_blocks(cli, decode_s=1)
    assert cause in cli.run(*arguments, status=2).stderr.splitlines()[-1]


def test_a_stored_batch_feeds_the_simulator_and_the_latency_accounting(checked_example):
    cli = checked_example
    ((count, work_s),) = cli.sql("SELECT count(*), sum(prep_s + decode_s) FROM blocks")
    ((steps_s,),) = cli.sql("SELECT (julianday(max(finished_at)) - julianday(min(started_at))) * 86400 FROM steps")
    report = figures(cli, "simulate", "--batch", 1, "--hosts", 3)
    assert (report["total"]["blocks"], report["batch"]["covers"]) == (count, "all steps")
    assert report["batch"]["finish_s"]["3"] < report["batch"]["finish_s"]["1"] == pytest.approx(steps_s, rel=0.15)
    whole = figures(cli, "bench", "latency", "--batch", 1)["rows"][-1]
    assert whole["batch"]["total_ms"] == pytest.approx(work_s * 1000)
    assert whole["streaming"]["total_ms"] == pytest.approx(report["lag"]["1"]["final_lag_s"] * 1000)
    assert whole["batch_ms"] - whole["streaming_ms"] == pytest.approx(whole["overlap_ms"] + whole["delivery_ms"])


def test_bench_latency_prints_and_writes_the_sweep_and_calls_it_a_cost_model(cli):
    done = cli.run("bench", "latency", "--json", "out.json")
    keys = "speech_s", "batch_ms", "streaming_ms", "overlap_ms", "delivery_ms"
    assert [[row[key] for key in keys] for row in json.loads((cli.folder / "out.json").read_text())["rows"]] == [
        [1, 1274, 450, 180, 644],
        [2, 1574, 450, 480, 644],
        [5, 2474, 450, 1380, 644],
        [10, 3974, 450, 2880, 644],
    ]
    assert "cost model" in done.stdout
    assert ["10", "s", "3974", "450", "2880", "644"] in [row.split() for row in done.stdout.splitlines()]


def test_bench_latency_times_a_users_own_stages(cli):
    (cli.folder / "mine.py").write_text(OWN_STAGES)
    (row,) = figures(cli, "bench", "latency", "--stages", "mine:Stages", "--speech", 0.2)["rows"]
    assert row["batch"]["steps_ms"]["recognise"] >= 40
    assert row["overlap_ms"] + row["streaming"]["steps_ms"]["recognise"] >= 40


def test_bench_blocks_times_48_khz_audio_and_simulate_reads_what_it_writes(cli):
    cli.run("bench", "blocks", "--wav", CHAPTER, "--audio-seconds", 8, "--block-seconds", 6, "--json", "t.json")
    report = json.loads((cli.folder / "t.json").read_text())
    assert [(block["index"], block["audio_s"], block["end_s"]) for block in report["blocks"]] == [(0, 6, 6), (1, 2, 8)]
    assert set(report["total"]) == TOTAL_KEYS
    assert all(figure > 0 for figure in report["total"].values())
    assert [soundfile.info(path).samplerate for path in (cli.home / "bench").iterdir()] == [48_000]
    simulated = figures(cli, "simulate", "t.json")
    assert {key: simulated[key] for key in report} == report


def test_bench_drain_runs_beside_real_decodes(cli):
    report = figures(cli, "bench", "drain", "--seconds", 8, "--block-seconds", 4)
    assert report["decodes"] >= 1
    assert 1 <= report["periods"] <= 40
    assert report["margin_s"]["30"] == pytest.approx(29.8 - report["worst_overshoot_s"])


def test_bench_drain_fails_with_the_cause_when_the_model_will_not_load(cli):
    (cli.folder / "no-model").mkdir()
    done = cli.run("bench", "drain", status=3, recogniser__model=cli.folder / "no-model")
    assert "no-model" in done.stderr.splitlines()[-1]


def test_the_drain_gives_up_on_a_recogniser_that_is_not_ready_in_time(tmp_path):
    settings = load_settings(home=tmp_path, slot_dir=tmp_path)
    captured = as_captured([CHAPTER], settings, 5)
    with (
        RecogniserSlot(settings).hold_live(),
        pytest.raises(ModelError, match=r"not ready within 0\.5 s"),
        busy_recogniser(captured, settings, patience_s=0.5),
    ):
        pass
