"""A trained model and its file: a NumPy archive of plain arrays and one JSON header. No pickle."""

import json
import zipfile
import zlib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.core.disk import replacing
from sov_seg.core.errors import InputError
from sov_seg.core.version import version
from sov_seg.model.feature_names import FEATURE_SETS
from sov_seg.model.forest import Forest
from sov_seg.model.layers import Layers

FORMAT_VERSION = 2
# A prior has equal steps of the sine of the elevation. One more row serves when gravity is unknown.
ELEVATION_BINS = 64
MAX_UNPACKED_BYTES = 1 << 30
_OBJECT_FEATURES = 9
_SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class Model:
    classes: ClassSet
    features: tuple[str, ...]
    priors: dict[str, Array]  # by scene: (ELEVATION_BINS + 1, classes) float32
    context_weights: Array  # (classes,) float32: Letham's w
    layers: Layers | None = None  # None: the detectors label alone
    object_forest: Forest | None = None
    network: bytes = b""  # ONNX
    forest_weight: float = 1.0  # against the network
    detector_rates: dict[str, tuple[float, float]] = field(default_factory=dict)  # TPR, FPR
    # From 255 × vote share to 255 × how often such a label was right.
    calibration: Array = field(default_factory=lambda: np.arange(256, dtype=np.uint8))
    # What the votes for ground are scaled by: anywhere, and well above the ground.
    ground_odds: float = 0.2
    raised_ground_odds: float = 0.05

    def with_odds(self, ground_odds: float, raised_ground_odds: float) -> "Model":
        """A negative one stays as it is."""
        given = {"ground_odds": ground_odds, "raised_ground_odds": raised_ground_odds}
        chosen: dict[str, Any] = {name: odds for name, odds in given.items() if odds >= 0}
        return replace(self, **chosen)

    @staticmethod
    def load(name_or_file: str | Path = "default") -> "Model":
        shipped = {path.stem: path for path in _SHIPPED.glob("*.npz")}
        path = shipped.get(str(name_or_file)) or Path(name_or_file).expanduser()
        if not path.is_file():
            raise InputError(
                f"model {path} does not exist; shipped models: {', '.join(sorted(shipped))}"
            )
        try:
            with zipfile.ZipFile(path) as archive:
                if (
                    size := sum(member.file_size for member in archive.infolist())
                ) > MAX_UNPACKED_BYTES:
                    raise InputError(
                        f"it unpacks to {size} bytes; the limit is {MAX_UNPACKED_BYTES}"
                    )
            with np.load(path, allow_pickle=False) as arrays:
                return _parse(dict(arrays))
        except InputError as error:
            raise InputError(f"model {path} is refused: {error}") from error
        except (
            zipfile.BadZipFile,
            zlib.error,
            OSError,
            EOFError,
            MemoryError,
            RuntimeError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
        ) as error:
            raise InputError(
                f"model {path} is damaged, pickled or not a sov_seg model: {error!r}"
            ) from error

    def save(self, path: Path) -> None:
        header = {
            "format_version": FORMAT_VERSION,
            "written_by": version(),
            "classes": self.classes.to_dict(),
            "features": self.features,
            "scenes": list(self.priors),
            "forest_weight": self.forest_weight,
            "detector_rates": self.detector_rates,
            "ground_odds": self.ground_odds,
            "raised_ground_odds": self.raised_ground_odds,
        }
        arrays: dict[str, Any] = {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            "network": np.frombuffer(self.network, np.uint8),
            "priors": np.array(list(self.priors.values()), np.float32),
            "context_weights": self.context_weights,
            "calibration": self.calibration,
        }
        forests = {"objects": self.object_forest}
        if self.layers:
            forests |= {"first": self.layers.first} | {
                f"second_{g}": forest for g, forest in self.layers.second.items()
            }
        for name, forest in forests.items():
            arrays |= (
                {f"{name}.{part}": values for part, values in vars(forest).items()}
                if forest
                else {}
            )
        with replacing(path) as file:
            np.savez_compressed(file, **arrays)


def _migrated(header: dict[str, Any]) -> dict[str, Any]:
    """The header as the present format has it."""
    if header["format_version"] == 1:
        # Format 1 left these to the parameters, which had these defaults for every model.
        return header | {"ground_odds": 0.2, "raised_ground_odds": 0.05}
    if header["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"its format is version {header['format_version']}, and this release reads 1 to "
            f"{FORMAT_VERSION}; upgrade sov_seg"
        )
    return header


def _parse(arrays: dict[str, Array]) -> Model:
    header = _migrated(json.loads(arrays["header"].tobytes()))
    classes, features = ClassSet.from_dict(header["classes"]), tuple(header["features"])
    if unknown := set(features) - set(FEATURE_SETS["full"]):
        raise InputError(f"it needs features that this release does not compute: {sorted(unknown)}")

    def forest(name: str, inputs: int, outputs: int) -> Forest:
        loaded = Forest(*(arrays[f"{name}.{part.name}"] for part in fields(Forest)))
        loaded.check(inputs, outputs)
        return loaded

    def shares(name: str, values: object, shape: tuple[int, ...]) -> Array:
        array = np.array(values, np.float32)
        if array.shape != shape or not array.size or not ((array >= 0) & (array <= 1)).all():
            raise InputError(f"{name} must be numbers from 0 to 1 in the shape {shape}")
        return array

    layers = None
    if "first.roots" in arrays:
        groups = enumerate(classes.groups.values())
        second = {
            g: forest(f"second_{g}", len(features), len(members))
            for g, members in groups
            if members[1:]
        }
        layers = Layers(forest("first", len(features), len(classes.groups)), second)
    priors = shares(
        "priors", arrays["priors"], (len(header["scenes"]), ELEVATION_BINS + 1, len(classes))
    )
    if (
        not priors.all()
        or arrays["calibration"].shape != (256,)
        or arrays["calibration"].dtype != np.uint8
    ):
        raise InputError("priors must be above 0, and the calibration must be 256 bytes")
    rates = {
        name: shares(f"the rates of {name}", pair, (2,)).tolist()
        for name, pair in header["detector_rates"].items()
    }
    odds = header["ground_odds"], header["raised_ground_odds"]
    shares("ground_odds and raised_ground_odds", odds, (2,))
    return Model(
        classes,
        features,
        dict(zip(map(str, header["scenes"]), priors, strict=True)),
        shares("context_weights", arrays["context_weights"], (len(classes),)),
        layers,
        forest("objects", _OBJECT_FEATURES, len(classes)) if "objects.roots" in arrays else None,
        arrays["network"].tobytes(),
        float(shares("forest_weight", header["forest_weight"], ())),
        {name: (pair[0], pair[1]) for name, pair in rates.items()},
        arrays["calibration"],
        float(odds[0]),
        float(odds[1]),
    )
