import pytest
from matplotlib import rc_context

from hkgdb.report.figures import save_figure

OWN_SETTINGS = {"figure.constrained_layout.use": True, "savefig.bbox": "tight"}


@pytest.mark.parametrize("settings", [{}, OWN_SETTINGS])
def test_each_format_is_drawn_once_with_its_labels_clear(tmp_path, settings):
    drawn = []

    def draw(figure):
        axes = figure.subplots()
        axes.set_yticks([0.5], ["fibrillation, still ill, little illicit insulin"])
        axes.set_ylabel("Finding")

        def measure(event):
            texts = (axes.yaxis.label, *axes.get_yticklabels())
            drawn.append([text.get_window_extent(event.renderer) for text in texts])

        figure.canvas.mpl_connect("draw_event", measure)

    with rc_context(settings):
        save_figure(draw, tmp_path / "figure")
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".pdf", ".png", ".svg"]
    assert len(drawn) == 3
    assert all(label.x0 > 0 and label.x1 + 2 < tick.x0 for label, tick in drawn)
    assert (tmp_path / "figure.pdf").read_bytes().count(b"/FontFile2") == 1
