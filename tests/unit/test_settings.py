import pytest

from prooflisten import UsageError
from prooflisten.settings import Mode, load_settings


@pytest.fixture(autouse=True)
def config_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "prooflisten.toml"


def test_a_flag_beats_a_variable_which_beats_the_file_which_beats_the_default(config_file, monkeypatch):
    config_file.write_text('max_wer = 0.1\nmin_mos = 3.1\nlanguage = "fr"\n[speaker]\nmodel = "ge2e"\n')
    monkeypatch.setenv("PROOFLISTEN_MIN_MOS", "3.2")
    monkeypatch.setenv("PROOFLISTEN_LANGUAGE", "de")
    settings = load_settings(language="es", max_wer=None)
    assert (settings.language, settings.min_mos, settings.max_wer, settings.min_test_mos) == ("es", 3.2, 0.1, 4.0)
    assert settings.speaker.model == "ge2e"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_by_notepad_and_typed_in_capitals(config_file, encoding):
    typed = 'mode = "Delivery"\r\nlanguage = "DE-at"\r\nrecogniser.engine = "Faster_Whisper"\r\n'
    config_file.write_bytes(typed.encode(encoding))
    assert load_settings().recogniser.engine == "faster-whisper"
    assert (load_settings().mode, load_settings().language) == (Mode.DELIVERY, "de")


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("max_werr = 0.1", "max_werr is not a setting"),
        ('[speaker]\nmodle = "x"', "speaker.modle is not a setting"),
        ('[recogniser]\nengine = "fast"', "recogniser.engine.*use faster-whisper or guided"),
        ("max_wer = 3", "max_wer"),
        ("min_mos = nan", "min_mos"),
        ("max_wer = ", "not valid TOML"),
    ],
)
def test_a_wrong_key_or_value_in_the_file_is_named(config_file, content, named):
    config_file.write_text(content)
    with pytest.raises(UsageError, match=named):
        load_settings()


def test_a_misspelt_variable_is_an_error_and_not_a_silent_default(monkeypatch):
    monkeypatch.setenv("PROOFLISTEN_DATABSE_URL", "postgresql://db/books")
    with pytest.raises(UsageError, match="PROOFLISTEN_DATABSE_URL"):
        load_settings()


def test_a_worker_takes_the_options_from_the_batch_and_the_rest_from_its_machine():
    stored = load_settings(max_wer=0.2, host="laptop", speaker={"model": "ge2e"})
    settings = load_settings(max_wer=0.5, host="rack").with_options(stored)
    assert (settings.max_wer, settings.speaker.model, settings.host) == (0.2, "ge2e", "rack")
    assert "database_url" not in stored
