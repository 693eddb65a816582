"""Expected failures. Each message is one line with the file, the cause and the remedy."""


class ProoflistenError(Exception):
    """Base of every error that prooflisten raises on purpose."""


class UsageError(ProoflistenError, ValueError):
    """A wrong argument, setting, manifest or profile."""


class AudioError(ProoflistenError):
    """Audio that cannot be decoded, or is past a limit."""


class MissingAudioError(AudioError):
    """An audio file that does not exist or holds no samples."""


class ManuscriptError(ProoflistenError):
    """A manuscript that is absent, unreadable or past a limit."""


class ModelError(ProoflistenError):
    """A model that cannot be fetched, loaded or run."""


class StorageError(ProoflistenError):
    """The database, the media store or the disk is unusable."""


class UnwritableError(StorageError):
    """The media store takes no more, as when it is full."""


class LostMediaError(StorageError):
    """Something that was put in the media store is gone, or damaged."""


class BrokerError(ProoflistenError):
    """The message broker cannot be reached."""


def one_line(error: BaseException) -> str:
    """The gist of any exception, fit for a defect or a terminal."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


def typed_line(error: BaseException) -> str:
    """The gist of an exception that we did not word, whose message may mean little without its type."""
    name, line = type(error).__name__, one_line(error)
    return name if line == name else f"{name}: {line}"
