"""The records of `NAME.impostor.json`, field for field. Its axes are glTF's: Y is up, and the model faces +Z."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from ..core.json_files import read_record
from ..core.records import Invalid, Rule
from .advice import compressed_bytes
from .recipe import Layout

FORMAT, VERSION, SUFFIX = "camon-impostor", 1, ".impostor.json"
LONGEST_FILE_NAME = 255  # bytes

Count = Annotated[int, Rule(0)]
Size = Annotated[int, Rule(1)]
Exact = Annotated[float, Rule(digits=7)]
Length = Annotated[float, Rule(1e-7, digits=7)]
Pixels = Annotated[float, Rule(digits=3)]


class Triple(NamedTuple):
    x: Exact
    y: Exact
    z: Exact


class Clip(NamedTuple):
    name: str
    first: Count
    frames: Size
    rate: Annotated[float, Rule(0)]
    loops: bool
    root_motion: Triple
    speed: Annotated[float, Rule(0)]

    @property
    def seconds(self) -> float:
        """How long it takes to come round, or to reach its last frame."""
        return (self.frames if self.loops else self.frames - 1) / self.rate if self.rate else 0.0


class PageFile(NamedTuple):
    map: str
    file: str


class Page(NamedTuple):
    width: Size
    height: Size
    files: tuple[PageFile, ...]


class Sprite(NamedTuple):
    frame: Count
    view: Count
    direction: Triple
    mirrored: bool
    page: Count
    x: Count
    y: Count
    width: Size
    height: Size
    pivot_x: Pixels
    pivot_y: Pixels
    outline: tuple[Pixels, ...] = ()


class Impostor(NamedTuple):
    format: Literal["camon-impostor"]
    version: Annotated[int, Rule(1, VERSION)]
    name: str
    layout: Layout
    columns: Size
    rows: Size
    elevations: tuple[float, ...]
    cell: Size
    world_size: Length
    centre: Triple
    extent: Triple
    normal_encoding: Literal["view", "view_flipped_x"]
    depth_range: Length
    padding: Count
    mip_levels: Count
    alpha_cutoffs: tuple[float, ...]
    clips: tuple[Clip, ...]
    pages: tuple[Page, ...]
    sprites: tuple[Sprite, ...]
    source_yaw: Annotated[float, Rule(-180, 180)] = 0.0  # degrees about Y from +Z to the source mesh's own front
    see_through: Annotated[float, Rule(0, 1, digits=3)] = 0.0  # the share of texels with partly transparent material
    tint_material: str = ""  # the one that the tint map covers, if it was made so

    @property
    def texel(self) -> float:
        return self.world_size / self.cell

    @property
    def video_bytes(self) -> float:
        """The memory of its pages in Godot, where all are as large as the largest."""
        largest = max(page.width for page in self.pages) * max(page.height for page in self.pages)
        return compressed_bytes(len(self.pages) * largest, self.maps, self.pages[0].files[0].file.endswith(".exr"))

    @property
    def maps(self) -> list[str]:
        return [file.map for file in self.pages[0].files]


def read_impostor(path: Path) -> Impostor:
    return read_record(path, Impostor, FORMAT, VERSION, _check)


def _is_file_name(name: str) -> bool:
    return not set(name) & set("/\\:") and len(name.encode()) <= LONGEST_FILE_NAME


def _check(impostor: Impostor) -> None:
    views, frames = impostor.columns * impostor.rows, sum(clip.frames for clip in impostor.clips)
    if not frames or len(impostor.sprites) != views * frames:
        raise Invalid("sprites", f"must hold one sprite for each of {views} views and {frames} frames")
    if impostor.layout == "ring" and (
        len(impostor.elevations) != impostor.rows or sorted(set(impostor.elevations)) != list(impostor.elevations)
    ):
        raise Invalid("elevations", "must hold one rising angle for each row")
    if not impostor.pages or "albedo" not in impostor.maps:
        raise Invalid("pages", "must hold an albedo map")
    for index, clip in enumerate(impostor.clips):
        if clip.first + clip.frames > frames:
            raise Invalid(f"clips[{index}].first", f"must leave its frames below {frames}")
        if clip.frames > 1 and not clip.rate:
            raise Invalid(f"clips[{index}].rate", "must be above 0 for a clip of several frames")
    for index, page in enumerate(impostor.pages):
        if [file.map for file in page.files] != impostor.maps or not all(_is_file_name(f.file) for f in page.files):
            raise Invalid(
                f"pages[{index}].files", "must name the same maps as the first page, as files in the same folder"
            )
    for index, sprite in enumerate(impostor.sprites):
        page = impostor.pages[sprite.page] if sprite.page < len(impostor.pages) else None
        if not page or sprite.x + sprite.width > page.width or sprite.y + sprite.height > page.height:
            raise Invalid(f"sprites[{index}]", "must lie within a page")
        if (sprite.frame, sprite.view) != divmod(index, views):
            raise Invalid(f"sprites[{index}]", "must be in order of frame, then view")
