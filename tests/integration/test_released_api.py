from tests.support.cli import ROOT
from tests.support.public_api import public_api


def test_every_released_name_argument_flag_setting_and_route_is_still_there():
    released = (ROOT / "tests" / "released" / "0001" / "api.txt").read_text().splitlines()
    assert "prooflisten.check(text at 1)" in released
    assert sorted(set(released) - set(public_api())) == []
