"""A profile's advice is a warning that fails nothing and can be dismissed. Its rules are neither."""

from dataclasses import replace

import pytest

from prooflisten import check_acx_compliance
from prooflisten.audio.source import Encoding
from prooflisten.checks.pass_rule import can_be_dismissed, stops_a_pass
from prooflisten.checks.profiles import load_profile
from prooflisten.errors import UsageError
from tests.support.judging import chapter, judged, judged_together
from tests.support.sounds import meeting_acx, speech

ADVICE, RULE = (False, True), (True, False)  # whether it stops a pass, and whether it can be dismissed
ACX = load_profile("acx")


@pytest.fixture(scope="module")
def good():
    return meeting_acx()


def defects_of(prepared, profile, **levels):
    return judged(prepared=replace(prepared, levels=replace(prepared.levels, **levels)), profile=profile).defects


def standing(defect):
    return stops_a_pass(defect), can_be_dismissed(defect)


def shop(**rules):
    return load_profile("shop", {"shop": rules})


@pytest.mark.parametrize("end", ["head_s", "tail_s"])
@pytest.mark.parametrize(
    ("seconds", "wanted", "told"),
    [(0, ADVICE, "recommends 1 to 5 s"), (0.8, ADVICE, "recommends 1 to 5 s"), (5.1, RULE, "wants at most 5 s")],
)
def test_acx_advises_a_second_of_room_tone_and_forbids_more_than_five(good, end, seconds, wanted, told):
    (defect,) = defects_of(good, ACX, **{end: seconds})
    assert (standing(defect), defect.severity) == (wanted, "WARNING")
    assert told in defect.message


def test_a_file_with_no_room_tone_meets_acx():
    result = check_acx_compliance((speech(rate=44_100)[66_150:352_800], 44_100))
    assert result["head_s"] < 0.5
    assert (result["head_in_range"], result["tail_in_range"], result["meets_profile"]) == (True, True, True)
    assert "room tone before the first word" in result["advice"][0]


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("rms_db", {"min": -10}),
        ("peak_db", {"below": -40}),
        ("noise_floor_db", {"max": -119}),
        ("lufs", {"max": -40}),
        ("true_peak_db", {"max": -40}),
        ("head_s", {"max": 0.1}),
        ("tail_s", {"min": 9}),
        ("sample_rates", [48_000]),
        ("codec", "aac"),
        ("min_kbps", 320),
        ("constant_bit_rate", True),
        ("max_minutes", 0.1),
        ("same_channels", True),
    ],
)
def test_any_rule_can_be_advice(good, rule, value):
    file = replace(good, channels=2, encoding=Encoding(codec="mp3", lossless=False, kbps=192, constant=False))
    book = [chapter(f"{n}.mp3", prepared=prepared) for n, prepared in enumerate([file, good, good])]
    for advice, wanted in (([rule], ADVICE), ([], RULE)):
        profile = shop(**{rule: value}, advice=advice)
        (defect,) = defects_of(file, profile) + judged_together(book, profile=profile)[0].defects
        assert standing(defect) == wanted


def test_missed_advice_hides_no_missed_rule(good):
    defects = defects_of(good, shop(codec="aac", min_kbps=320, advice=["codec"]))
    assert [(d.context["rule"], standing(d)) for d in defects] == [("codec", ADVICE), ("min_kbps", RULE)]


@pytest.mark.parametrize("entry", ["head", "tail_s", "head_s.min", "head_s.top", "codec.min", "name"])
def test_advice_must_name_one_of_the_profiles_rules(entry):
    with pytest.raises(UsageError, match=f"{entry} is not one of this profile's rules"):
        shop(head_s={"max": 5}, codec="mp3", advice=[entry])


def test_a_profile_is_stored_with_its_advice_and_one_stored_without_any_still_loads():
    stored = ACX.model_dump(mode="json")
    assert load_profile("acx", {"acx": stored}) == ACX
    for name in ("acx", "none"):
        older = load_profile(name).model_dump(mode="json", exclude={"advice"})
        assert load_profile(name, {name: older}).has_rules == (name == "acx")


@pytest.mark.parametrize("content", ["", "\ufeff\r\n", "# rms_db = { min = -23 }\n", "same_channels = false"])
def test_a_profile_file_with_no_rule_is_refused(tmp_path, content):
    (tmp_path / "shop.toml").write_text(content, encoding="utf-8")
    with pytest.raises(UsageError, match=r"shop\.toml holds no rules.*--profile none"):
        load_profile(str(tmp_path / "shop.toml"))


def test_an_empty_profile_in_the_settings_is_refused():
    with pytest.raises(UsageError, match="profile shop holds no rules"):
        shop()
