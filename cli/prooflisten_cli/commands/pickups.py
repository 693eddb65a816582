def pickups() -> None:
    raise NotImplementedError
