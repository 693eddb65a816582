"""Sending files as the studio's pages do, with any HTTP client."""

from prooflisten_cli.review.studio.inbox import PIECE_BYTES


def arrived(client, name, content):
    return client.post("/page/uploads", json={"files": [{"name": name, "size": len(content)}]}).json()[0]


def send(client, name, content, pieces=None):
    """Goes on from what is there, to the end or for so many pieces. Returns the file as an order names it."""
    here = arrived(client, name, content)
    for start in range(here["size"], len(content) or 1, PIECE_BYTES)[:pieces]:
        file = {"name": name, "size": len(content), "seal": here["seal"]}
        answer = client.put("/page/uploads", params=file, content=content[start : start + PIECE_BYTES])
        here = answer.raise_for_status().json()
    return {"name": name, "size": len(content), "seal": here["seal"]}
