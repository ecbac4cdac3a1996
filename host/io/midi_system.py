"""The machine's MIDI system: which one, which ports it has, and opening them."""

import os
import re
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

import mido

from host.io import binding
from host.io.connection import Connection
from models.errors import SidemanError

Direction = Literal["input", "output"]
CLIENT = "Sideman"
# By their names in mido, in the order in which they are tried.
APIS = {"coremidi": "MACOSX_CORE", "winmm": "WINDOWS_MM", "alsa": "LINUX_ALSA", "jack": "UNIX_JACK"}
OURS = re.compile(rf"{CLIENT}(-\d+)?:|{CLIENT} (In|Out|Chords)( \d+)?$", re.IGNORECASE)
NO_KEYBOARD = re.compile(rf"{OURS.pattern}|Midi Through|RtMidi", re.IGNORECASE)


def _unnumbered(name: str) -> str:
    return re.sub(r" \d+(:\d+)?$", "", name)


@contextmanager
def _without_library_chatter() -> Iterator[None]:
    """ALSA and JACK write their own failures straight to standard error."""
    sys.stderr.flush()
    saved = os.dup(2)
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


class MidiSystem:
    def __init__(self, wanted: str | None = None) -> None:
        """The one named, or else the first that runs."""
        for self.name, api in APIS.items():
            if wanted in (None, self.name) and api in binding.APIS and self._connect():
                self._backend = mido.Backend(f"{binding.__name__}/{api}")
                return
        missing = f"{wanted} is not" if wanted else "no MIDI system is"
        raise SidemanError(
            f"{missing} available: on Linux start JACK or load ALSA's sequencer (modprobe snd-seq)."
            " `sideman demo` needs neither"
        )

    def _connect(self) -> bool:
        with suppress(*binding.ERRORS), _without_library_chatter():
            self._connection = Connection(APIS[self.name])
            # JACK stalls on a client that ends unannounced.
            weakref.finalize(self, self._connection.close)
            return True
        return False

    @property
    def is_running(self) -> bool:
        return self._connection.is_running

    def reconnect(self) -> None:
        """If the server has stopped, look for a new one. Close the old one's ports first."""
        if not self.is_running:
            self._connection.close()
            self._connect()

    @property
    def has_virtual_ports(self) -> bool:
        return self.name != "winmm"

    def ports(self, direction: Direction) -> list[str]:
        return self._connection.lists[direction].get_ports() if self.is_running else []

    def keyboards(self) -> list[str]:
        """The inputs that someone might be playing."""
        return [name for name in self.ports("input") if not NO_KEYBOARD.match(name)]

    def has(self, direction: Direction, name: str) -> bool:
        """On Windows a name ends with its place in the list, which moves as other ports go."""
        if self.name == "winmm":
            return _unnumbered(name) in map(_unnumbered, self.ports(direction))
        return name in self.ports(direction)

    def find(self, direction: Direction, wanted: str) -> str | None:
        """By part of its name. The numbers that end a name change from one plugging to the next."""
        names = self._others(direction)
        for part in (wanted, _unnumbered(wanted)):
            if found := [name for name in names if part.casefold() in name.casefold()]:
                return min(found, key=len)
        return None

    def _others(self, direction: Direction) -> list[str]:
        """All but our own virtual ports."""
        names = self.ports(direction)
        return [name for name in names if not (self.has_virtual_ports and OURS.match(name))]

    def require(self, direction: Direction, wanted: str) -> str:
        if name := self.find(direction, wanted):
            return name
        listed = ", ".join(self._others(direction)) or "none"
        advice = (
            ""
            if self.has_virtual_ports or CLIENT not in wanted
            else ". Make a port of that name in loopMIDI"
        )
        raise SidemanError(
            f'no MIDI {direction} matches "{wanted}"; {direction}s: {listed}{advice}'
        )

    def open(self, direction: Direction, name: str, virtual: bool = False) -> Any:
        backend = self._backend
        opener = backend.open_input if direction == "input" else backend.open_output
        try:
            client_name = CLIENT if virtual else None
            return opener(name, client_name=client_name, release=self._connection.release)
        except (OSError, *binding.ERRORS) as error:
            raise SidemanError(
                f'can\'t open the MIDI {direction} "{name}" ({error}). Another program may hold it.'
                " Stop any other Sideman, and switch the port off in the DAW's MIDI settings"
                + ", or let a track of the DAW send it on to Sideman In"
                * (direction == "input")
            ) from None
