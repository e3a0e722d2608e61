"""The model card: what a network is, what it was trained on and how it scored. It travels in the ONNX file."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from sharpline.errors import InputError

FORMAT_VERSION = 1
METADATA_KEY = "sharpline"


@dataclass(frozen=True)
class Geometry:
    """The array and sector of a direction network."""

    positions: tuple[float, ...]  #: wavelengths, ascending from 0
    sector_deg: float  #: trained for targets within this angle of broadside
    grid_deg: float  #: the output grid runs from minus to plus this angle
    cells: int
    zero_phase: bool  #: expects unit targets of phase 0 at position 0


@dataclass(frozen=True)
class Card:
    name: str  #: the method, such as "swinfreq" or "ldnadmm-zero-phase"
    preset: str
    architecture: dict[str, Any]
    geometry: Geometry | None = None  #: None for a frequency network
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def draws_masses(self) -> bool:
        """Whether a direction network draws a bump of unit mass per target, or the paper's amplitude in one cell."""
        return self.architecture.get("draws_masses", self.preset != "paper")

    def to_metadata(self) -> dict[str, str]:
        return {METADATA_KEY: json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})}

    @classmethod
    def from_metadata(cls, metadata: dict[str, str], source: object) -> "Card":
        """Read the card of the model or checkpoint `source`, which errors name."""
        try:
            fields = json.loads(metadata[METADATA_KEY])
            version = fields.pop("format_version")
            if version <= FORMAT_VERSION:
                if geometry := fields.pop("geometry"):
                    geometry = Geometry(**{**geometry, "positions": tuple(geometry["positions"])})
                card = cls(geometry=geometry, **fields)
                if card.architecture.keys() >= ({"denoiser_depth"} if geometry else {"filter", "length", "window"}):
                    return card
                raise KeyError("architecture")
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{source} is damaged or was not written by `sharpline train`") from error
        raise InputError(
            f"{source} has format version {version}, newer than this release's {FORMAT_VERSION}: upgrade sharpline"
        )
