import time

# Only a failing test waits this long, so it can be generous enough for a loaded machine.
PATIENCE = 120


def eventually(look, accept=bool):
    """What `look` returns, as soon as it is accepted. `accept` is a predicate, or the expected value."""
    deadline = time.monotonic() + PATIENCE
    while True:
        seen = look()
        if accept(seen) if callable(accept) else seen == accept:
            return seen
        assert time.monotonic() < deadline, f"waited for {accept!r}, and last saw {seen!r}"
        time.sleep(0.1)
