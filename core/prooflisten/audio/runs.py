"""A run is the stretch of a file that is recognised in order. Runs know nothing of each other."""

RUN_S = 300.0  # long enough that finding the place in the text is rare; short enough to take turns


def run_number(block_end_s: float, block_audio_s: float) -> int:
    return int(round(block_end_s - block_audio_s, 3) // RUN_S)
