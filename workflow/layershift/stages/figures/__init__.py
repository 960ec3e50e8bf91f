"""Draw each of the report's charts into an SVG and a PNG file."""

from layershift.stages.report import Report


class Figures(Report):
    """A job of its own, so that the findings do not wait for it."""
