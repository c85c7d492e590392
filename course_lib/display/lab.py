"""The one widget class behind every interactive figure."""

from collections.abc import Callable
from typing import Any, NamedTuple

import ipywidgets
import numpy as np
import traitlets
from matplotlib.figure import Figure
from numpy.typing import NDArray

from course_lib.display.colors import GREEN, ORANGE
from course_lib.display.controls import Control
from course_lib.display.notice import notice
from course_lib.display.picture import Bundle, agg, pixels, png, still
from course_lib.display.style import WIDTH


class Reading(NamedTuple):
    """What a lab reports at one setting: a line above the picture, and whether the goal is met."""

    caption: str
    solved: bool | np.bool_ | NDArray[np.bool_]


class DescribedImage(ipywidgets.Image):  # type: ignore[misc]
    """An image whose tooltip serves as alt text. The front end needs a description to show one."""

    description = traitlets.Unicode("").tag(sync=True)


class Lab(ipywidgets.VBox):  # type: ignore[misc]
    """A figure that follows its controls.

    The figure is drawn once. After that, each change calls `draw` with the controls' values as
    keywords, and only the artists made with `animated=True` are painted again, so axis limits
    stay fixed. `lesson` is what the reader is told on meeting the `goal`.
    """

    def __init__(
        self,
        figure: Figure,
        draw: Callable[..., Reading],
        *,
        goal: str,
        lesson: str,
        alt: str,
        **controls: Control,
    ) -> None:
        self.figure, self.draw, self.controls = figure, draw, controls
        self.goal, self.lesson, self.alt = goal, lesson, alt

        self.caption = figure.suptitle("Room for the caption", fontsize=21, animated=True)
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        self.caption.set_fontsize(13.5)
        animated = figure.findobj(lambda artist: artist.get_animated())
        self._moving = sorted(animated, key=lambda artist: artist.get_zorder())
        agg(figure).draw()
        self._backdrop = agg(figure).copy_from_bbox(figure.bbox)

        self.image = DescribedImage(
            layout={"width": f"{WIDTH}px", "max_width": "100%", "margin": "0"}
        )
        self.image.tooltip = alt  # ipywidgets 7, as on Colab, warns if this is an argument
        self.banner = ipywidgets.HTML()
        row = ipywidgets.Box(
            list(controls.values()), layout={"flex_flow": "row wrap", "max_width": f"{WIDTH}px"}
        )
        super().__init__([row, self.image, self.banner])
        for control in controls.values():
            control.observe(self.refresh, "value")
        self.refresh()

    def read(self) -> Reading:
        """Move the artists to match the controls, without painting them."""
        with np.errstate(all="ignore"):
            reading = self.draw(**{name: control.value for name, control in self.controls.items()})
        self.caption.set_text(reading.caption)
        return reading

    def refresh(self, _change: object = None) -> None:
        self.reading = self.read()
        agg(self.figure).restore_region(self._backdrop)
        for artist in self._moving:
            self.figure.draw_artist(artist)
        self.image.value = png(pixels(self.figure), compression=1)
        success = notice("✓ Goal met.", self.lesson, GREEN) if self.reading.solved else ""
        self.banner.value = notice("Goal:", self.goal, ORANGE) + success

    def _repr_mimebundle_(self, **options: Any) -> Bundle:
        """The live widget, and a still of it for readers who have no kernel."""
        footer = notice("Goal:", f"{self.goal} (Run the notebook to move the controls.)", ORANGE)
        formats, metadata = still(pixels(self.figure), f"{self.alt} {self.reading.caption}", footer)
        return super()._repr_mimebundle_(**options) | formats, metadata
