"""The picture that Compare writes."""

import numpy as np

from ..geometry.arrays import Floats

BACKDROP = 0.25
ROWS = 3


def sheet_of(meshes: Floats, cards: Floats) -> Floats:
    """Lay out three rows: the mesh, the impostor, and their outlines, where red is missing and blue is too much."""
    rows = [views[..., :3] * views[..., 3:] + BACKDROP * (1 - views[..., 3:]) for views in (meshes, cards)]
    rows.append(np.stack([meshes[..., 3], np.minimum(meshes, cards)[..., 3], cards[..., 3]], axis=-1))
    sheet = np.vstack([np.hstack(list(row)) for row in rows]).clip(0, 1)
    return (255 * np.pad(sheet, [(0, 0), (0, 0), (0, 1)], constant_values=1)).round().astype(np.uint8)


def is_sheet(pixels: Floats) -> bool:
    """Return whether an image of floats has a sheet's square cells, backdrop and row of outlines."""
    cell, rest = divmod(len(pixels), ROWS)
    if rest or pixels.shape[1] % cell:
        return False
    red, green, blue, _ = np.moveaxis(pixels[-cell:], -1, 0)
    is_backdrop = (np.abs(pixels[:-cell, :, :3] - BACKDROP) < 0.5 / 255).all(axis=-1)
    return bool(is_backdrop.any() and (green == np.minimum(red, blue)).all() and not green.all())
