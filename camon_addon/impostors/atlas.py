"""Sprites of one or more sources laid out on pages, and the metadata that describes them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.records import rounded
from ..geometry.arrays import Floats
from .file_layout import frame_file, page_file
from .metadata import FORMAT, VERSION, Clip, Impostor, Page, PageFile, Sprite, Triple
from .packing import pack_grid, pack_tight
from .plan import SpritePlan
from .sprites import SpriteImage, nearest_covered, outline_of, padded_slot
from .views import grid_size

CUTOFF_SPRITES = 64


class BakedSource(NamedTuple):
    """One source's rendered sprites, before they are packed."""

    name: str
    plan: SpritePlan
    clips: tuple[Clip, ...]
    pictures: dict[int, SpriteImage]  # by sprite number
    source_yaw: float = 0.0


class Atlas:
    """The sprites of some sources, packed on pages. Packing, pages and maps follow the first source's recipe."""

    def __init__(self, name: str, sources: Sequence[BakedSource]) -> None:
        self._name, self._sources, self._recipe = name, sources, sources[0].plan.recipe
        recipe = self._recipe
        self._keys = [(index, number) for index, source in enumerate(sources) for number in sorted(source.pictures)]
        self._pictures = [sources[index].pictures[number] for index, number in self._keys]
        self._slot_of = {key: slot for slot, key in enumerate(self._keys)}
        if recipe.packing == "grid":
            self._packing = pack_grid(len(self._keys), recipe.cell, recipe.views, recipe.page_side)
        else:
            sizes = np.array([picture.alpha.shape[::-1] for picture in self._pictures])
            self._packing = pack_tight(sizes, recipe.page_size, recipe.padding, 2**recipe.mips, not recipe.budget)

    def images(self) -> Iterator[tuple[str, Floats]]:
        """Yield the file name and pixels of each page of each map."""
        for page, (width, height) in enumerate(self._packing.pages):
            slots = np.flatnonzero(self._packing.places[:, 0] == page).tolist()
            bleeds = [nearest_covered(self._pictures[s], tuple(self._packing.slots[s]), self._corner(s)) for s in slots]
            for name in self._recipe.maps:
                image = np.zeros((height, width, 4), dtype=self._pictures[0].alpha.dtype)
                for slot, nearest in zip(slots, bleeds, strict=True):
                    (_, x, y), (high, wide) = self._packing.places[slot], nearest.shape
                    image[y : y + high, x : x + wide] = padded_slot(
                        self._pictures[slot], name, nearest, self._corner(slot)
                    )
                yield self._file(name, page), image

    def loose_frames(self) -> Iterator[tuple[str, Floats]]:
        """Yield the file name and pixels of each stored sprite as a whole cell, if its recipe asks for that."""
        for (index, number), picture in zip(self._keys, self._pictures, strict=True):
            source = self._sources[index]
            (frame, view), recipe = divmod(number, len(source.plan.axes)), source.plan.recipe
            for name in self._recipe.maps if recipe.writes_frames else ():
                nearest = nearest_covered(picture, (recipe.cell, recipe.cell), picture[:2])
                file = frame_file(source.name, name, frame, view, self._recipe.file_format)
                yield file, padded_slot(picture, name, nearest, picture[:2])

    def metadata(self, index: int) -> Impostor:
        source, shared = self._sources[index], self._recipe
        plan, recipe = source.plan, source.plan.recipe
        pages = tuple(
            Page(width, height, tuple(PageFile(name, self._file(name, page)) for name in shared.maps))
            for page, (width, height) in enumerate(self._packing.pages)
        )
        columns, rows = grid_size(recipe)
        impostor = Impostor(
            format=FORMAT,
            version=VERSION,
            name=source.name,
            layout=recipe.layout,
            columns=columns,
            rows=rows,
            elevations=recipe.elevations if recipe.layout == "ring" else (),
            cell=recipe.cell,
            world_size=plan.world_size,
            centre=Triple(*plan.centre),
            extent=Triple(*plan.extent),
            normal_encoding="view_flipped_x" if recipe.convention == "godot" else "view",
            depth_range=plan.depth_range,
            padding=shared.padding,
            mip_levels=shared.mips,
            alpha_cutoffs=_cutoffs(list(source.pictures.values()), shared.mips),
            clips=source.clips,
            pages=pages,
            sprites=tuple(self._sprite(index, number) for number in range(len(plan.originals))),
            source_yaw=source.source_yaw,
            tint_material=recipe.tint_name if recipe.tint == "material" else "",
            see_through=float(np.mean([picture.see_through for picture in source.pictures.values()])),
        )
        return rounded(impostor)

    def _file(self, name: str, page: int) -> str:
        return page_file(self._name, name, page, self._recipe.file_format)

    def _corner(self, slot: int) -> tuple[int, int]:
        """Return where the trimmed picture lies in its slot."""
        picture, padding = self._pictures[slot], self._recipe.padding
        return (picture.left, picture.top) if self._recipe.packing == "grid" else (padding, padding)

    def _sprite(self, index: int, number: int) -> Sprite:
        plan = self._sources[index].plan
        stored, (frame, view) = int(plan.originals[number]), divmod(number, len(plan.axes))
        slot = self._slot_of[index, stored]
        picture, (page, x, y), corner = self._pictures[slot], self._packing.places[slot].tolist(), self._corner(slot)
        is_grid, cell = self._recipe.packing == "grid", plan.recipe.cell
        inset = np.array(corner if is_grid else (0, 0))  # of the picture in the sprite's rectangle
        height, width = (cell, cell) if is_grid else picture.alpha.shape
        right, up, _ = plan.axes[stored % len(plan.axes)] @ -plan.centre / plan.texel
        pivot = np.array([cell / 2 + right - picture.left, cell / 2 - up - picture.top]) + inset
        outline = tuple((outline_of(picture.alpha) + inset).ravel())
        x, y = (x, y) if is_grid else (x + corner[0], y + corner[1])
        direction = Triple(*plan.axes[view, 2])
        return Sprite(frame, view, direction, stored != number, page, x, y, width, height, pivot[0], pivot[1], outline)


def _cutoffs(pictures: list[SpriteImage], mips: int) -> tuple[float, ...]:
    """Return for each mip level the alpha threshold that preserves coverage, so that twigs do not vanish."""
    alphas = [
        picture.alpha / (255 if picture.alpha.dtype == np.uint8 else 1)
        for picture in pictures[:: len(pictures) // CUTOFF_SPRITES + 1]
    ]
    cutoffs = []
    for level in range(mips + 1):
        block, shrunk = 2**level, []
        for alpha in alphas:
            padded = np.pad(alpha.astype(float), [(0, -size % block) for size in alpha.shape])
            shrunk.append(padded.reshape(len(padded) // block, block, -1, block).mean(axis=(1, 3)).ravel())
        values = np.sort(np.concatenate(shrunk))[::-1]
        last = min(int(values.sum()), len(values) - 1)
        cutoffs.append(float(np.clip(values[max(last - 1, 0) : last + 1].mean() - 0.002, 0.02, 0.5)))
    return tuple(cutoffs)
