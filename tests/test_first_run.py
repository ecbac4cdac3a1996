"""Choosing a keyboard, and finding ports on Windows."""

import json
import time
from contextlib import closing
from types import SimpleNamespace

import mido
import pytest

from host.io import binding, keyboard
from host.io.midi_system import MidiSystem
from host.io.ports import PortNews, Ports
from models.errors import SidemanError
from tests.rig import CYCLES, JACK, free_port, sideman, until
from tests.terminal import Terminal

ON_JACK = ("--midi-api", "jack")
LOOPS = ["Sideman In", "Sideman Out", "Sideman Chords"]


def remember(name, version=1):
    keyboard.choice_path().parent.mkdir(parents=True, exist_ok=True)
    keyboard.choice_path().write_text(json.dumps({"version": version, "keyboard": name}))


def test_the_keyboard_is_asked_for_once_and_again_on_request(jack):
    with JACK.open_output("KeyStep", client_name="usb") as keys:
        with Terminal(*ON_JACK) as first:
            first.shows("1  usb:KeyStep\r\n  2  none, the DAW sends to Sideman In")
            first.press("7\n")
            first.shows("not in the range")
            first.press("1\n")
            first.shows("No notes yet")
            keys.send(mido.Message("note_on", note=72))
            first.shows("C5")
        with Terminal(*ON_JACK) as second:
            second.shows("usb:KeyStep, Sideman Out")
        with Terminal(*ON_JACK, "--choose") as third:
            third.shows("Number")
            third.press("2\n")
            third.shows("Sideman In, Sideman Out")
        with Terminal(*ON_JACK) as fourth:
            fourth.shows("Sideman In, Sideman Out")
    assert [path.name for path in keyboard.choice_path().parent.iterdir()] == ["keyboard.json"]


def test_nothing_is_asked_without_a_terminal_or_with_an_input_named(jack, live):
    with JACK.open_output("KeyStep", client_name="usb"):
        live(*ON_JACK).close()
        with Terminal(*ON_JACK, "--in", "keystep") as terminal:
            terminal.shows("No notes yet")
    assert not keyboard.choice_path().exists()


def test_choose_needs_a_terminal(jack):
    result = sideman("live", *ON_JACK, "--choose", "--osc-port", free_port(), "--osc-reply-port", 9)
    assert (result.returncode, result.stderr.count("needs a terminal")) == (1, 1)


def test_an_absent_keyboard_is_waited_for(jack, live):
    remember("usb:KeyStep 24:0")
    daemon = live(*ON_JACK)
    until(lambda: daemon.printed("sideman live --choose"))
    with JACK.open_output("KeyStep 28:0", client_name="usb") as keys:
        until(lambda: daemon.printed("is back"))
        time.sleep(CYCLES)
        keys.send(mido.Message("note_on", note=72))
        until(lambda: daemon.heard("playing"))


@pytest.mark.parametrize(("name", "version", "read"), [("a", 1, "a"), ("a", 2, None), (5, 1, None)])
def test_only_a_choice_that_is_understood_counts(name, version, read):
    remember(name, version)
    assert keyboard.remembered() == read
    keyboard.choice_path().write_bytes(b"\xff{")
    assert keyboard.remembered() is None


class Windows(MidiSystem):
    """Each name ends with its place in the list, and a port that is held refuses to open."""

    def __init__(self, *devices, held=()):
        self.name, self.devices, self.sent = "winmm", list(devices), []
        self._held = held
        self._connection = SimpleNamespace(is_running=True, release=None)
        self._backend = SimpleNamespace(open_input=self._open, open_output=self._open)

    def ports(self, direction):
        first = direction == "output"
        return [f"{name} {place}" for place, name in enumerate(self.devices, first)]

    def _open(self, name, **_):
        if name.startswith(self._held):
            raise binding.ERRORS[0]("error creating Windows MM MIDI input port.")
        return SimpleNamespace(
            name=name, close=lambda: None, send=lambda message: self.sent.append(name)
        )


@pytest.mark.parametrize(
    ("devices", "chosen", "inputs", "piano", "chords"),
    [
        (LOOPS, None, ["Sideman In 0"], "Sideman Out 2", "Sideman Chords 3"),
        (LOOPS[:2], None, ["Sideman In 0"], "Sideman Out 2", "Sideman Out 2"),
        (["Keys", "Sideman Out"], "Keys 3", ["Keys 0"], "Sideman Out 2", "Sideman Out 2"),
    ],
)
def test_windows_finds_loopmidi_ports(devices, chosen, inputs, piano, chords):
    windows = Windows(*devices)
    with closing(Ports(windows, [], None, None, chosen)) as ports:
        for part in ("Piano", "Chords"):
            ports.send(part, (0x90, 60, 64))
        assert ports.names == list(dict.fromkeys([*inputs, piano, chords]))
    assert windows.sent == [piano, chords]


def test_windows_offers_no_loopmidi_port_of_ours_as_a_keyboard():
    assert Windows(*LOOPS, "KeyStep").keyboards() == ["KeyStep 3"]


def test_windows_keeps_a_port_whose_number_moves():
    windows = Windows("Pads", "Keys", *LOOPS)
    with closing(Ports(windows, ["keys", "pads"], None, None)) as ports:
        windows.devices.remove("Pads")
        assert until(ports.watch) == [PortNews("pads", back=False)]


def test_a_device_that_goes_while_the_ports_are_listed_is_only_lost(monkeypatch):
    windows = Windows("Keys", *LOOPS)
    faults = [binding.ERRORS[0]("error looking for port name!")]

    def listing(direction):
        if faults:
            raise faults.pop()
        return Windows(*LOOPS).ports(direction)

    with closing(Ports(windows, ["keys"], None, None)) as ports:
        monkeypatch.setattr(windows, "ports", listing)
        assert until(ports.watch) == [PortNews("keys", back=False)]


def test_windows_says_to_make_a_missing_port():
    with pytest.raises(SidemanError, match=r"Sideman Out.*in loopMIDI"):
        Ports(Windows("Sideman In"), [], None, None)


def test_windows_explains_a_busy_keyboard():
    windows = Windows("KeyStep", *LOOPS, held="KeyStep")
    with pytest.raises(SidemanError, match=r"KeyStep.*Another program may hold it"):
        Ports(windows, ["keystep"], None, None)
    with closing(Ports(windows, [], None, None, "KeyStep 0")) as ports:
        assert "Another program may hold it" in ports.trouble
        windows._held = ()
        assert until(ports.watch) == [PortNews("KeyStep 0", back=True)]
        assert "KeyStep 0" in ports.names
