"""One connection to a MIDI system, which for JACK lasts only as long as its server."""

import ctypes
import os
import select
from pathlib import Path
from typing import Any

from host.io import binding


def _sockets() -> set[int]:
    return {int(path.name) for path in Path("/dev/fd").iterdir() if path.is_socket()}


class Connection:
    """Raises one of the binding's errors if the system is not there."""

    def __init__(self, api: str) -> None:
        self.lists: dict[str, Any] = {}  # kept open, since JACK stumbles on each new client
        self._lines: list[int] = []  # our sockets to the server
        has_server = api == "UNIX_JACK"
        others = _sockets() if has_server else set()
        try:
            for direction in ("input", "output"):
                self.lists[direction] = binding.client(direction, api, "ports")
                self.lists[direction].get_ports()  # RtMidi 6 only now finds that JACK is not there
                if has_server and not self._lines:
                    self._lines = [os.dup(line) for line in _sockets() - others]
        except binding.ERRORS:
            self.close()
            raise

    @property
    def is_running(self) -> bool:
        """RtMidi never learns that the server has gone, and hangs once its buffer is full."""
        if not self._lines:
            return bool(self.lists)
        hang_ups = select.poll()
        for line in self._lines:
            hang_ups.register(line, select.POLLHUP)
        return len(hang_ups.poll(0)) < len(self._lines)

    def release(self, client: Any) -> None:
        """JACK frees a dead server's clients by itself, so those must never be deleted."""
        if self.is_running:
            binding.release(client)
        else:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(client))

    def close(self) -> None:
        for client in self.lists.values():
            self.release(client)
        for line in self._lines:
            os.close(line)
        self.lists, self._lines = {}, []
