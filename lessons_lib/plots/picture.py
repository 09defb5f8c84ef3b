"""A finished figure: an image, the words that describe it, and the numbers behind it."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lessons_lib.plots import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DPI = 200  # twice the displayed size, for sharp text on phones

_SETTINGS: dict[Any, Any] = {
    "font.size": style.FONT_SIZE,
    "axes.titlesize": style.FONT_SIZE,
    "text.color": style.INK,
    "text.parse_math": False,  # a label with a $ in it is shown as typed
    "axes.edgecolor": style.WALL,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": style.FAINT,
    "legend.frameon": False,
}


@dataclass(frozen=True, repr=False)
class Picture:
    """A PNG image with its alt text.

    `data` summarises what was drawn. It is part of the picture's text form, which nbval
    compares, so a plot whose numbers change is noticed although its pixels are not compared.
    """

    png: bytes
    width: int
    alt: str
    data: str = ""
    rows: int = 1  # of panels, which a slide may set side by side

    @classmethod
    def of(cls, figure: Figure, alt: str, data: str = "", rows: int = 1) -> Picture:
        """Render a Matplotlib figure, with a small palette to keep notebooks light."""
        from PIL import Image

        _borrow_letters(figure)
        raw, packed = io.BytesIO(), io.BytesIO()
        figure.savefig(raw, format="tiff", dpi=_DPI, facecolor=style.PAPER)
        image = Image.open(raw).convert("RGB").quantize(160, Image.Quantize.MAXCOVERAGE)
        image.save(packed, format="png")
        return cls(packed.getvalue(), round(image.width * 0.55), alt, data, rows)

    def save(self, path: str | Path) -> None:
        """Write the image to a PNG file."""
        Path(path).write_bytes(self.png)

    def __repr__(self) -> str:
        return f"[{self.alt}]\n{self.data}".rstrip()

    def _repr_mimebundle_(self, **options: object) -> tuple[dict[str, str], dict[str, Any]]:
        bundle = {"image/png": base64.b64encode(self.png).decode(), "text/plain": repr(self)}
        return bundle, {"image/png": {"width": self.width, "alt": self.alt, "rows": self.rows}}


def _borrow_letters(figure: Figure) -> None:
    """Give spare fonts to the texts that may need them. Elsewhere they would only add warnings."""
    from matplotlib.font_manager import get_font_names
    from matplotlib.text import Text

    installed = get_font_names()
    spare = [name for name in style.SPARE_FONTS if name in installed]
    for text in figure.findobj(Text):
        if max(text.get_text(), default="") >= "\N{CJK RADICAL REPEAT}":
            text.set_fontfamily([*text.get_fontfamily(), *spare])


@contextmanager
def canvas(width: float = style.WIDTH, height: float = 3.3) -> Iterator[Figure]:
    """A blank figure in the book's style. The reader's own Matplotlib settings are left alone."""
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _SETTINGS]):
        yield Figure(figsize=(width, height), layout="constrained")


def summary(name: str, numbers: ArrayLike) -> str:
    """One line about some plotted numbers, too coarse to differ between computers."""
    flat = np.asarray(numbers, dtype=float).ravel()
    flat = flat[np.isfinite(flat)]
    if flat.size == 0:
        return f"{name}: empty"
    measures = {
        "first": flat[0],
        "last": flat[-1],
        "min": flat.min(),
        "max": flat.max(),
        "mean": flat.mean(),
        "tilt": flat @ np.linspace(0, 2, flat.size) / flat.size,  # changes if the order does
    }
    scale = np.abs(flat).max()
    text = ", ".join(f"{key} {_coarse(value, scale)}" for key, value in measures.items())
    return f"{name}: n {flat.size}, {text}"


def _coarse(value: float, scale: float) -> str:
    """Three significant digits; anything that is tiny beside `scale` counts as 0."""
    return "0" if abs(value) <= max(1e-5 * scale, 1e-10) else f"{value * (1 + 1.37e-6):.3g}"
