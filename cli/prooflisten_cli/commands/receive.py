def receive() -> None:
    raise NotImplementedError
