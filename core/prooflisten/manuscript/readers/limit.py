"""The limit on a manuscript's unpacked size."""

from prooflisten.errors import ManuscriptError

MB = 1_000_000


def refuse_past_limit(size: int, max_mb: float) -> None:
    if size > max_mb * MB:
        raise ManuscriptError(
            f"is past the limit of {max_mb:g} MB for an unpacked manuscript; "
            "split it, save it without pictures, or raise max_manuscript_mb"
        )
