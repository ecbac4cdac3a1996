"""`sideman doctor`, on a good set-up and on broken ones."""

import json
import socket
import threading
from itertools import cycle

import mido
import pytest

from host import doctor
from tests.rig import JACK, environment, free_port, sideman


def run(*flags, **options):
    ports = ("--osc-port", free_port(), "--osc-reply-port", free_port())
    return sideman("doctor", *ports, *flags, **options)


def checks(result):
    return {check["check"]: check for check in json.loads(result.stdout)["checks"]}


def test_a_good_set_up_passes(jack, tmp_path):
    (settings := tmp_path / "gig.toml").write_text('in = "keystep"\nmidi-api = "jack"')
    done = threading.Event()

    def play():
        for message in cycle([mido.Message("clock"), mido.Message("note_on", channel=3)]):
            keys.send(message)
            if done.wait(0.01):
                return

    with JACK.open_output("KeyStep", client_name="usb") as keys:
        (player := threading.Thread(target=play)).start()
        result = run("--json", "--listen", 100, "--settings", settings)
        done.set()
        player.join()
    found = checks(result)
    assert result.returncode == 0
    assert " ".join(found) == "settings MIDI system ports notes clock OSC models timing"
    assert "usb:KeyStep" in found["ports"]["found"]
    assert found["notes"]["found"].endswith("on channel 4")
    assert found["clock"]["status"] == "ok"


def test_silence_fails_and_names_the_keyboard(jack):
    with JACK.open_output("KeyStep", client_name="usb"):
        result = run("--midi-api", "jack", "--listen", 0.1)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1] == "sideman: failed: notes"
    assert "Keyboards found: usb:KeyStep" in result.stdout
    assert "warn  clock" in result.stdout


def test_one_failure_does_not_hide_the_next(tmp_path):
    (settings := tmp_path / "gig.toml").write_text("tempi = 90")
    (model := tmp_path / "mine.onnx").write_text("no model")
    nowhere = {**environment(), "JACK_DEFAULT_SERVER": "sideman-none", "JACK_NO_START_SERVER": "1"}
    with socket.socket(type=socket.SOCK_DGRAM) as holder:
        holder.bind(("127.0.0.1", 0))
        flags = ("--settings", settings, "--model", model, "--osc-port", holder.getsockname()[1])
        result = run("--json", "--midi-api", "jack", *flags, env=nowhere)
    assert result.returncode == 1
    assert result.stderr == "sideman: failed: settings, MIDI system, OSC, models\n"
    assert json.loads(result.stdout)["ok"] is False
    for check, words in [
        ("settings", "Did you mean tempo?"),
        ("MIDI system", "start JACK"),
        ("OSC", "another --osc-port"),
        ("models", "not an ONNX model"),
    ]:
        assert words in checks(result)[check]["found"]


def test_a_missing_port_fails(jack):
    result = run("--midi-api", "jack", "--out", "moog")
    assert result.stderr == "sideman: failed: ports\n"
    assert 'no MIDI output matches "moog"' in result.stdout


@pytest.mark.parametrize(
    ("finding", "status", "words"),
    [
        (doctor.notes([9, 9], []), "fail", "channel 10"),
        (doctor.notes([9, 0, 0], []), "ok", "2 heard, on channel 1"),
        (doctor.clock([tick / 36 for tick in range(49)], needed=True), "ok", "90 bpm"),
        (doctor.clock([], needed=True), "fail", "none heard"),
        (doctor.clock([], needed=False), "warn", "none heard"),
        (doctor.timing([0.0002] * 499 + [0.04]), "ok", "0.2 ms"),
        (doctor.timing([0.0002] * 480 + [0.015] * 20), "warn", "15.0 ms"),
    ],
)
def test_verdicts(finding, status, words):
    assert (finding.status, bool(finding.advice)) == (status, status != "ok")
    assert words in finding.found
