"""A whole project in one ZIP file, to be moved to another home or kept.

This is a stored format, which every later release must open. Its rows are a SQLite database, so a change of the schema
needs nothing here: the migrations upgrade it. Raise FORMAT only for a change that an older release would misread.

    prooflisten.json      {"format": 1}, and some facts for whoever looks
    project.db            the project's rows, with their ids
    audio/KEY             by SHA-256
    excerpts/KEY/NAME     of that audio
    manifests/TOKEN       of that batch
"""

FORMAT = 1
HEADER = "prooflisten.json"
ROWS = "project.db"
