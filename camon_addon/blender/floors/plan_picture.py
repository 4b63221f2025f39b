"""The audit's picture: a floor plan with a legend. Blender draws the text, as the extension has no plotting library."""

import math
from pathlib import Path
from typing import Any

import blf
import imbuf
import numpy as np
from numpy.typing import ArrayLike

from ...core.files import scratch_folder
from ...floors.audit.report import AuditReport
from ...floors.floor import Floor
from ...floors.model import COLOURS, Verdict
from ...geometry.arrays import Floats, Ints
from ..data.images import check_whole, write_image

SIDE, MARGIN, LEGEND, LINE = 900, 30, 270, 24  # pixels
MOST_STOREYS = 6
PAPER, INK = 0.1, (1.0, 1.0, 1.0)


class _PlanSheet:
    """One panel for each floor that lies under another, from the top down, and a legend."""

    def __init__(self, floor: Floor, panels: int) -> None:
        self._grid, self._low = floor.spots, floor.spots.cells.min(axis=0) - 4
        self._size = floor.spots.cells.max(axis=0) + 5 - self._low
        self._zoom = max(1, SIDE // int(self._size.max()))
        self._panel = self._size * self._zoom + MARGIN
        self._columns = min(panels, 3)
        width, height = self._panel * [self._columns, math.ceil(panels / self._columns)] + MARGIN
        self.pixels = np.full((max(height, 14 * LINE), width + LEGEND, 3), PAPER)
        self.texts: list[tuple[str, int, int]] = []

    def corner(self, panel: int) -> Ints:
        return MARGIN + self._panel * np.array(divmod(panel, self._columns)[::-1])

    def paint(self, panel: int, cells: Ints, colours: ArrayLike) -> None:
        shown = ((cells >= self._low) & (cells < self._low + self._size)).all(axis=1)
        x, y = self._pixels_of(panel, cells[shown]).T
        for right, down in np.ndindex(self._zoom, self._zoom):
            self.pixels[y + down, x + right] = np.broadcast_to(colours, (len(cells), 3))[shown]

    def _pixels_of(self, panel: int, cells: Ints) -> Ints:
        return self.corner(panel) + self._zoom * np.abs((cells - self._low) - [0, self._size[1] - 1])

    def mark(self, panel: int, place: Floats, text: str) -> None:
        cell = np.round((place[:2] - self._grid.origin) / self._grid.spacing).astype(int)
        x, y = self._pixels_of(panel, cell.clip(self._low, self._low + self._size - 1)) + self._zoom // 2
        half = math.ceil(blf.dimensions(0, text)[0] / 2) + 2
        if text.isdigit():  # a number goes above its problem, so as not to hide it
            y -= 14
        self.pixels[y - 9 : y + 9, x - half : x + half] = 0
        self.texts.append((text, x - half + 2, y + 5))

    def legend(self, report: AuditReport) -> None:
        left = self.pixels.shape[1] - LEGEND
        for row, verdict in enumerate(Verdict):
            y = MARGIN + row * LINE
            self.pixels[y : y + 16, left : left + 16] = COLOURS[verdict]
            self.texts.append((f"{verdict.label}: {report.areas[verdict.name.lower()]:g} m²", left + 24, y + 13))
        notes = (
            "Yellow: partly hidden",
            "A problem lies under its number",
            "×: a camera",
            f"{self._size[0] * self._grid.spacing:.0f} m wide; +Y is up",
        )
        self.texts += [(note, left, MARGIN + (len(Verdict) + 1 + row) * LINE) for row, note in enumerate(notes)]


def plan_as_png(floor: Floor, colours: Floats, report: AuditReport, cameras: Floats) -> bytes:
    keys = floor.spots.keys
    panels = np.minimum(np.arange(len(keys)) - np.searchsorted(keys, keys), MOST_STOREYS - 1)
    sheet = _PlanSheet(floor, panels.max() + 1)
    blf.size(0, 14)
    sheet.paint(0, floor.unreached.cells, COLOURS[Verdict.NOT_REACHED])
    for panel in range(panels.max() + 1):
        sheet.paint(panel, floor.spots.cells[panels == panel], colours[panels == panel])
        x, y = sheet.corner(panel).tolist()
        sheet.texts.append((f"Layer {panel + 1} from above" if panel else "From above", x, y - 8))
    marks = [(place, "×") for place in cameras]
    marks += [(np.array(p.place), str(number)) for number, p in enumerate(report.problems, 1) if p.place]
    for place, text in marks:
        sheet.mark(int(panels[np.abs(floor.spots.feet - place).sum(axis=1).argmin()]), place, text)
    sheet.legend(report)
    with scratch_folder() as folder:
        draft = folder / "plan.png"
        write_image(draft, np.dstack([sheet.pixels * 255, np.full(sheet.pixels.shape[:2], 255)]).astype(np.uint8))
        _write_texts(draft, sheet.texts)
        check_whole(draft)
        return draft.read_bytes()


def _write_texts(path: Path, texts: list[tuple[str, int, int]]) -> None:
    image = imbuf.load(str(path))
    canvas: Any = blf.bind_imbuf(0, image)  # its stub says None, and `isinstance` fails on it
    with canvas:
        blf.color(0, *INK, 1)
        for text, x, y in texts:
            blf.position(0, x, image.size[1] - y, 0)
            blf.draw_buffer(0, text)
    imbuf.write(image, filepath=str(path))
