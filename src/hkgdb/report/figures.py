"""One look for every figure, and its files."""

from base64 import b64encode
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from hkgdb.storage.files import replacing

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GREY = "#6b7580"

_STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "figure.autolayout": False,  # With these two, a figure can be left without a layout engine.
    "figure.constrained_layout.use": False,
    "font.size": 9.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals ask for embedded TrueType.
    "savefig.bbox": "standard",  # A tight box would miss the pinned tick labels.
    "svg.hashsalt": "hkgdb",
    "text.hinting": "no_hinting",  # Text is as wide in the PNG, which sets the layout, as in a PDF.
    "text.parse_math": False,  # A dollar sign in a user's label is text.
}
_DPI = 200
_NARROW_WIDTH = 3.6  # Inches, or 346 pixels of a page.
# No file holds a date. The PNG is first, as it reuses the layout's measurements of text.
_FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}


def save_figure(
    draw: Callable[[Figure], None],
    stem: Path,
    size: tuple[float, float] = (7.2, 3.6),
    narrow_height: float | None = None,
) -> list[str]:
    """Draw a figure of ``size`` inches, and write it as PDF, PNG and SVG.

    Returns the image as a data address, for a page to embed. With a ``narrow_height``, a second
    one follows that is drawn for a phone.
    """
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = _laid_out(draw, size)
        for suffix, options in _FORMATS.items():
            with replacing(stem.with_suffix(f".{suffix}")) as draft:
                figure.savefig(draft, format=suffix, dpi=_DPI, **options)
                if suffix == "svg":
                    images = [draft.read_bytes()]
            _pin_labels(figure)
        if narrow_height:
            narrow, figure = BytesIO(), _laid_out(draw, (_NARROW_WIDTH, narrow_height))
            figure.savefig(narrow, format="svg", **_FORMATS["svg"])
            images.append(narrow.getvalue())
    return [f"data:image/svg+xml;base64,{b64encode(image).decode()}" for image in images]


def is_narrow(figure: Figure) -> bool:
    return figure.get_figwidth() <= _NARROW_WIDTH


def panels(figure: Figure, count: int, **options: Any) -> Any:
    """Axes side by side, or on a phone one below the other."""
    return figure.subplots(*((count, 1) if is_narrow(figure) else (1, count)), **options)


def add_legend(figure: Figure) -> None:
    """To the right, or on a phone below."""
    if is_narrow(figure):
        figure.legend(loc="outside lower center", ncols=2)
    else:
        figure.legend(loc="outside right upper")


def _laid_out(draw: Callable[[Figure], None], size: tuple[float, float]) -> Figure:
    layout = ConstrainedLayoutEngine()
    figure = Figure(size, _DPI, layout=layout)
    FigureCanvasAgg(figure)
    draw(figure)
    layout.execute(figure)
    figure.set_layout_engine(None)  # "none" leaves a stand-in, for which savefig draws twice.
    _drop_ligatures(figure)
    return figure


def _drop_ligatures(figure: Figure) -> None:
    """One "fi" makes a PDF subset and embed its font a second time, which is slow."""
    if hasattr(Text, "set_fontfeatures"):  # Matplotlib has ligatures from 3.11.
        for text in figure.findobj(Text):
            text.set_fontfeatures(["-liga"])


def _pin_labels(figure: Figure) -> None:
    """Keep axis labels where they were drawn, so that no tick label is measured to place them."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            place = axis.label.get_transform().transform(axis.label.get_position())
            axis.set_label_coords(*axes.transAxes.inverted().transform(place))
            if not axis.get_offset_text().get_text():  # An offset is placed by the tick labels.
                for tick in axis.majorTicks:
                    tick.label1.set_in_layout(False)
