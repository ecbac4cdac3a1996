"""A back end for mido on RtMidi, through the binding that has wheels for this Python.

Its inputs are polled. A callback would wait for the GIL on RtMidi's thread, and the bindings hold
the GIL while they open or close a port. On JACK that waits for the same thread, for ever.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any

import mido

BACKLOG = 4096  # messages that RtMidi keeps for each input

if sys.version_info >= (3, 13):
    # The Linux wheel has its own JACK library, 1.9.14, whose protocol later servers refuse.
    # The machine's takes its place by being loaded first.
    with suppress(OSError):
        ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
    import supriya_midi as rtmidi

    APIS = {api.name: api for api in rtmidi.get_compiled_apis()}
else:
    import rtmidi
    from mido.backends.rtmidi import get_api_names

    APIS = {name: getattr(rtmidi, f"API_{name}") for name in get_api_names()}

ERRORS = (rtmidi.RtMidiError, RuntimeError)


def client(direction: str, api: str, name: str) -> Any:
    if direction == "input":
        return rtmidi.MidiIn(APIS[api], name, BACKLOG)
    return rtmidi.MidiOut(APIS[api], name)


def release(client: Any) -> None:
    client.close_port()
    client.delete()


class _Port(mido.ports.BasePort):
    def _open(
        self,
        api: str,
        client_name: str | None = None,
        release: Callable[[Any], None] = release,
        **_: Any,
    ) -> None:
        """As in mido's own back end, a port that is given a client's name is virtual."""
        self._rt = client("input" if self.is_input else "output", api, client_name or "RtMidi")
        self._release = release
        try:
            if client_name:
                self._rt.open_virtual_port(self.name)
            else:
                self._rt.open_port(self._rt.get_ports().index(self.name))
        except (ValueError, *ERRORS) as error:
            self._close()
            raise OSError(error) from None

    def _close(self) -> None:
        self._release(self._rt)


class Input(_Port, mido.ports.BaseInput):
    """Each message's `time` is when it came, by `time.perf_counter`."""

    def _open(self, *arguments: Any, **options: Any) -> None:
        super()._open(*arguments, **options)
        self._rt.ignore_types(False, False, False)  # on JACK, a dropped message takes its gap along
        self._came, self._was_empty = inf, time.perf_counter()

    def _receive(self, block: bool = True) -> Any:
        now = time.perf_counter()
        while taken := self._rt.get_message():
            # RtMidi gives only the gaps. The polls before and after a message pin them down.
            data, gap = taken
            self._came = min(max(self._came + gap, self._was_empty), time.perf_counter())
            with suppress(ValueError, IndexError):  # a part of a message, or noise
                return mido.Message.from_bytes(data, self._came)
        self._was_empty = now
        return None


class Output(_Port, mido.ports.BaseOutput):
    def _send(self, message: Any) -> None:
        self._rt.send_message(message.bytes())
