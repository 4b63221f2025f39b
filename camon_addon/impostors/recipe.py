"""How to bake one source, and the presets."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

Layout = Literal["ring", "hemi", "octa"]
Looping = Literal["auto", "loop", "once"]
TintMask = Literal["off", "auto", "material", "attribute"]
MAPS = ("albedo", "normal", "depth", "orm", "emission", "lit", "tint")
PAGE_SIZES = tuple(2**power for power in range(6, 15))
AUTO_FRAMES = {"loop": 10, "once": 16}
HIGHEST_RING = 72.0  # degrees. Three rings up to there are as far apart as the top one is from its other side.


class ClipRecipe(NamedTuple):
    """One clip to bake. Without an action, the scene's own animation is played."""

    name: str
    action: str = ""
    start: float = 0.0
    end: float = 0.0
    frames: int = 0  # 0: automatic
    playback: Looping = "auto"


class Recipe(NamedTuple):
    """A source's bake settings as plain data."""

    layout: Layout = "hemi"
    views: int = 8  # azimuths of a ring, or cells along one side of a grid
    elevations: tuple[float, ...] = (0.0,)
    cell: int = 128
    clips: tuple[ClipRecipe, ...] = ()
    removes_root_motion: bool = True
    mirror: Literal["off", "auto", "on"] = "off"
    maps: tuple[str, ...] = MAPS[:4]
    lights: Literal["fixed", "scene"] = "fixed"
    tint: TintMask = "off"
    tint_name: str = ""
    samples: int = 0  # 0: automatic
    packing: Literal["tight", "grid"] = "tight"
    mip_levels: int = -1  # automatic
    page_size: int = 2048
    budget: float = 0.0  # MiB; above 0, the cell is the largest that fits
    file_format: Literal["png", "tga", "exr"] = "png"
    writes_frames: bool = False
    convention: Literal["camon", "godot"] = "camon"

    @property
    def view_count(self) -> int:
        return self.views * (len(self.elevations) if self.layout == "ring" else self.views)

    @property
    def fills_page(self) -> bool:
        """Whether the grid must be exactly one page, as Godot's octahedral shaders assume."""
        return self.convention == "godot" and self.packing == "grid" and self.layout != "ring"

    @property
    def page_side(self) -> int:
        """The side of the largest page, in pixels."""
        return self.views * self.cell if self.fills_page else self.page_size

    @property
    def most_frames(self) -> int:
        total = 0
        for clip in self.clips:
            wanted = clip.frames or AUTO_FRAMES["once" if clip.playback == "once" else "loop"]
            total += min(wanted, int(clip.end - clip.start) + 2)
        return total or 1

    @property
    def bytes_per_texel(self) -> int:
        return 8 if self.file_format == "exr" else 4

    @property
    def mips(self) -> int:
        """The last mip level that is free of neighbours. Small sprites and pages cannot afford much padding."""
        size = min(self.cell, self.page_size // 8)
        return self.mip_levels if self.mip_levels >= 0 else sum(size >= least for least in (64, 128, 256))

    @property
    def padding(self) -> int:
        """The texels round a sprite. Bilinear filtering reaches half a texel of the last mip level."""
        return max(1, 2**self.mips // 2)


_ALBEDO_ONLY = {"use_normal": False, "use_depth": False, "use_orm": False}
# Values of the stored settings. What a preset leaves out returns to its default.
PRESETS: dict[str, Mapping[str, str | float]] = {
    "automatic": {},
    "handheld": {
        **{"layout": "RING", "views": 16, "rings": 1, "frames": 10, "mirror": "ON", "tint": "OFF", **_ALBEDO_ONLY},
        **{"file_format": "TGA", "page_size": "128", "budget": 4, "mip_levels": 0},
    },
    "crowd": {
        "layout": "RING",
        "views": 16,
        "rings": 3,
        "highest": math.radians(HIGHEST_RING),
        "frames": 10,
        "cell": 128,
        "mirror": "AUTO",
        "tint": "AUTO",
    },
    "building": {"layout": "HEMI", "views": 12, "cell": 256, "animation": "STILL", "page_size": "4096"},
    "tree": {"layout": "HEMI", "views": 8, "cell": 256, "animation": "STILL"},
    "godot": {
        **{"layout": "HEMI", "views": 16, "cell": 128, "animation": "STILL"},
        **{"packing": "GRID", "convention": "GODOT"},
    },
}
