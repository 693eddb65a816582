import re
from dataclasses import replace

import pytest

from prooflisten.audio.prepare import prepare
from prooflisten.audio.source import Encoding
from prooflisten.checks.profiles import load_profile
from prooflisten.errors import UsageError
from prooflisten.findings import Kind, Severity
from prooflisten.settings import Settings
from tests.support.judging import chapter, judged, judged_together
from tests.support.sounds import BOOK, encode, meeting_acx, speech


@pytest.fixture(scope="module")
def good():
    return meeting_acx()


def defects_of(prepared, profile="acx", **levels):
    prepared = replace(prepared, levels=replace(prepared.levels, **levels))
    return judged(prepared=prepared, profile=profile).defects


def test_following_the_advice_for_a_quiet_chapter_makes_it_pass_with_the_peak_foretold(tmp_path):
    (defect,) = defects_of(prepare(BOOK / "02.mp3", Settings()), head_s=1)
    gain, peak = re.fullmatch(r"raise by (.+) dB; the peak will then be −(.+) dB", defect.context["fix"]).groups()
    louder = encode(tmp_path / "a.wav", speech("02", rate=44_100), 44_100, "-af", f"volume={gain}dB")
    fixed = prepare(louder, Settings())
    assert fixed.levels.peak_db == pytest.approx(-float(peak), abs=0.06)
    (advisory,) = defects_of(fixed, head_s=1)
    assert (advisory.kind, advisory.context["advisory"]) == (Kind.FORMAT, True)
    assert "still needs encoding" in advisory.message


@pytest.mark.parametrize(
    ("levels", "fix"),
    [
        ({"rms_db": -25, "peak_db": -5.7}, "raise by 2.3 dB; the peak will then be −3.4 dB"),
        ({"rms_db": -25, "peak_db": -4}, "raise by 2.3 dB; the peak will then be −1.7 dB, so also limit it to −3.3 dB"),
        (
            {"rms_db": -25, "peak_db": -9, "noise_floor_db": -61},
            "raise by 2.3 dB; the peak will then be −6.7 dB; the noise floor will be −58.7 dB, so reduce the noise too",
        ),
        ({"rms_db": -17}, "lower by 1.3 dB"),
        ({"peak_db": -3, "rms_db": -20}, "lower by 0.3 dB"),
        (
            {"peak_db": -1, "rms_db": -22},
            "limit the peaks to −3.3 dB; lowering the whole file would leave it too quiet",
        ),
        (
            {"noise_floor_db": -55},
            "reduce the noise by 5.3 dB, with a high-pass filter, noise reduction or a quieter room",
        ),
        ({"head_s": 0.2}, "add 0.9 s of room tone before the first word"),
        ({"tail_s": 7}, "trim 2.1 s after the last word"),
        ({"tail_s": None}, "supply the whole recording"),
    ],
)
def test_each_missed_level_says_how_to_fix_it(good, levels, fix):
    (defect,) = defects_of(good, **levels)
    assert (defect.kind, defect.severity, defect.start_s) == (Kind.DELIVERY, Severity.WARNING, None)
    assert defect.message.endswith(f": {fix}")


def test_the_limits_themselves_pass_and_a_hair_beyond_is_shown_as_beyond(good):
    assert defects_of(good, rms_db=-23, noise_floor_db=-60, head_s=1, tail_s=5, peak_db=-3.001) == ()
    assert "RMS is −23.004 dB, and acx wants −23 to −18 dB" in defects_of(good, rms_db=-23.004)[0].message


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"rate": 48_000}, "sample_rates"),
        ({"duration_s": 7201}, "max_minutes"),
        ({"encoding": Encoding(codec="mp3", lossless=False, kbps=128, constant=True)}, "min_kbps"),
        ({"encoding": Encoding(codec="mp3", lossless=False, kbps=240, constant=False)}, "constant_bit_rate"),
        ({"encoding": Encoding(codec="aac", lossless=False, kbps=256)}, "codec"),
    ],
)
def test_acx_holds_the_file_format(good, change, rule):
    assert [(d.kind, d.context["rule"]) for d in defects_of(replace(good, **change))] == [(Kind.DELIVERY, rule)]
    assert defects_of(replace(good, **change), "none") == ()


@pytest.mark.parametrize(("profile", "target"), [("podcast", -16), ("EBU-R128", -23)])
def test_the_loudness_profiles_allow_one_unit_either_way(good, profile, target):
    def missed(lufs, true_peak_db=-1):
        return [defect.context["rule"] for defect in defects_of(good, profile, lufs=lufs, true_peak_db=true_peak_db)]

    assert [missed(target + step) for step in (-1.1, -1, 1, 1.1)] == [["lufs"], [], [], ["lufs"]]
    assert missed(target, -0.9) == ["true_peak_db"]


def test_the_one_stereo_file_among_mono_ones_misses_acx_even_if_it_is_the_first(good):
    files = [replace(good, channels=2), good, None, good]
    chapters = [chapter(f"{n}.mp3", prepared=prepared) for n, prepared in enumerate(files)]
    found = judged_together(chapters, profile="acx")
    assert [len(findings.defects) for findings in found] == [1, 0, 0, 0]
    assert "export it as mono" in found[0].defects[0].message
    assert not any(f.defects for f in judged_together(chapters, profile="podcast"))


def test_a_profile_of_ones_own_comes_from_a_file_and_survives_being_stored(tmp_path, good):
    (tmp_path / "Shop.toml").write_text('\ufeffrms_db = { min = -19 }\r\ncodec = "MP3"', encoding="utf-8")
    profile = load_profile(str(tmp_path / "Shop.toml"))
    assert load_profile("shop", {profile.name: profile.model_dump(mode="json")}) == profile
    (defect,) = judged(prepared=good, profile=profile).defects
    assert "Shop wants at least −19 dB" in defect.message


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ("rms = { min = -20 }", "rms is not a rule"),
        ("rms_db = -20", "write rms_db as a range"),
        ("rms_db = { min = -18, max = -23 }", "min is above"),
        ("rms_db = ", "not valid TOML"),
    ],
)
def test_a_wrong_profile_names_its_mistake(tmp_path, rules, told):
    (tmp_path / "shop.toml").write_text(rules)
    with pytest.raises(UsageError, match=told):
        load_profile(str(tmp_path / "shop.toml"))


def test_an_unknown_profile_lists_the_known_ones():
    with pytest.raises(UsageError, match="acx, podcast, ebu-r128, none"):
        load_profile("audible")
