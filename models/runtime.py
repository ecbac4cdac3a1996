"""Trained networks under ONNX Runtime: the shipped ones, or a user's own export."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from models.errors import SidemanError

onnxruntime.disable_telemetry_events()  # Windows has a channel of its own

WEIGHTS = Path(__file__).parent / "weights"
MODEL_VERSION = "1"  # of the inputs and outputs. It stands in each file beside the model's kind
KIND_KEY, VERSION_KEY = "sideman.kind", "sideman.version"


class Model:
    """Runs on the calling thread alone."""

    def __init__(self, source: Path | bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would keep one for each size of input
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
        metadata = self._session.get_modelmeta().custom_metadata_map
        self.kind: str = metadata.get(KIND_KEY, "")
        self.version: str = metadata.get(VERSION_KEY, "")
        self.inputs: dict[str, list[int | str]] = {
            entry.name: entry.shape for entry in self._session.get_inputs()
        }

    def __call__(self, **inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, inputs)


@cache
def shipped(kind: str) -> Model:
    return Model(WEIGHTS / f"{kind}.onnx")


@cache
def chosen(name: str, kinds: tuple[str, ...]) -> Model:
    """The shipped model of this name, or the export at this path. It must be of these kinds."""
    if name in kinds:
        return shipped(name)
    wanted = " or ".join(kinds)
    if not Path(name).is_file():
        raise SidemanError(f"no model {name!r}: name {wanted}, or a file from `sideman export`")
    serialized = Path(name).read_bytes()
    try:
        model = Model(serialized)
    except Exception:  # ONNX Runtime's errors have no base class of their own
        raise SidemanError(f"{name} is not an ONNX model, or is damaged") from None
    if not model.kind:
        raise SidemanError(f"{name} does not say what it is: make it with `sideman export`")
    if model.version != MODEL_VERSION:
        raise SidemanError(f"{name} is a version {model.version} model: update Sideman")
    if model.kind not in kinds:
        raise SidemanError(f"{name} holds the {model.kind} model, and this command takes {wanted}")
    if model.inputs != (expected := shipped(model.kind).inputs):
        raise SidemanError(
            f"{name} takes {model.inputs}, but a {model.kind} model takes {expected}"
        )
    return model


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
