"""Setting the stage for `sideman live`, and clearing it however the evening ends."""

import os
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, TextIO

from host.daemon import Daemon
from host.engine.desk import Song
from host.engine.events import Report
from host.io import keyboard
from host.io.log import Log
from host.io.midi_system import MidiSystem
from host.io.osc import OSC_FLAGS, Osc
from host.io.ports import Ports
from host.io.signals import on_ending
from host.io.takes import Recorder, takes_folder
from host.lineup import Lineup
from host.tunes import written
from models.errors import SidemanError


def perform(lineup: Lineup, flags: dict[str, Any]) -> None:
    settings, stored = lineup.settings, flags["stored"]
    songs = [
        Song(name, changes, lineup.clip_of(clip, replace(settings, **changes)))
        for name, changes, clip in stored.songs
    ]
    engine = lineup.engine(settings, songs, stored.controllers)
    _warm_up(lineup)
    with ExitStack() as stage:

        def kept(thing: Any) -> Any:
            return stage.enter_context(closing(thing))

        osc = kept(Osc(*(flags[name] for name in OSC_FLAGS)))
        if has_screen := flags["screen"] and _is_terminal(sys.stdout):
            from host.io.screen.view import Screen

            view = kept(Screen(engine))
        else:
            view = kept(Log())

        def tell(news: str) -> None:
            view.show(Report("notice", (news,)))

        recorder = kept(Recorder(takes_folder(), tell)) if flags["takes"] else None
        ports = None if flags["midi_api"] == "none" else kept(_ports(flags))
        daemon = Daemon(engine, ports, osc, view, recorder)

        def stop() -> None:
            daemon.stopping = True

        on_ending(stop)
        where = [*(ports.names if ports else []), f"OSC {flags['osc_host']}:{flags['osc_port']}"]
        ready = f"Sideman is ready: {', '.join(where)}. Play a melody. Ctrl-C stops"
        view.show(Report("ready", (ready,)))
        if ports and ports.trouble:
            tell(f"Waiting for your keyboard: {ports.trouble}. {keyboard.AGAIN}")
        if has_screen:
            view.open(daemon.requests.append, stop)
        daemon.run()


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def _ports(flags: dict[str, Any]) -> Ports:
    """With no input named, the keyboard is the one remembered, or else the user is asked."""
    system, can_ask = MidiSystem(flags["midi_api"]), all(map(_is_terminal, (sys.stdin, sys.stdout)))
    name = None if flags["inputs"] else keyboard.remembered()
    if flags["choose"] and flags["inputs"]:
        raise SidemanError("--choose has no say while --in or the settings file names an input")
    if flags["choose"] and not can_ask:
        raise SidemanError("--choose needs a terminal. Name the keyboard with --in")
    if flags["choose"] or (can_ask and name is None and not flags["inputs"]):
        name = keyboard.choose(system, insist=flags["choose"])
    return Ports(system, flags["inputs"], flags["out"], flags["chords_out"], name)


def _warm_up(lineup: Lineup) -> None:
    """A model's first run is slow, as is the first look at a shelf."""
    settings = lineup.settings
    scale = written(
        "", str(settings.meter), settings.tempo, f"C5:{settings.meter.steps} | E5:4 G5:8"
    )
    replace(lineup, clip=None).replay(scale, free_start=True)
