"""One look for every figure, and its files."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path

from cycler import cycler
from matplotlib import rc_context
from matplotlib.figure import Figure

from hkgdb.core.files import replacing

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GREY = "#6b7580"

_STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "font.size": 9.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals ask for embedded TrueType.
    "svg.hashsalt": "hkgdb",
    "text.parse_math": False,  # A dollar sign in a user's label is text.
}
_WITHOUT_DATES = {"pdf": {"CreationDate": None}, "png": {}, "svg": {"Date": None}}


def save_figure(
    draw: Callable[[Figure], None], stem: Path, size: tuple[float, float] = (7.2, 3.6)
) -> str:
    """Draw a figure of ``size`` inches, and write it as PDF, PNG and SVG.

    Returns the image as a data address, for a page to embed.
    """
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(size, layout="constrained")
        draw(figure)
        for suffix, metadata in _WITHOUT_DATES.items():
            with replacing(stem.with_suffix(f".{suffix}")) as draft:
                figure.savefig(draft, format=suffix, dpi=200, metadata=metadata)
            figure.set_layout_engine("none")  # Laid out once, for all three.
    return "data:image/svg+xml;base64," + b64encode(stem.with_suffix(".svg").read_bytes()).decode()
