"""The names of a bake's images, relative to its folder."""

import math
from collections.abc import Iterator, Sequence

from .advice import MIB
from .recipe import Recipe


def page_file(name: str, map_name: str, page: int, file_format: str) -> str:
    return f"{name}_{map_name}{f'_{page + 1}' if page else ''}.{file_format}"


def frames_folder(name: str) -> str:
    return f"{name}_frames"


def frame_file(name: str, map_name: str, frame: int, view: int, file_format: str) -> str:
    return f"{frames_folder(name)}/{map_name}_f{frame:03}_v{view:03}.{file_format}"


def expected_pages(name: str, recipes: Sequence[Recipe]) -> Iterator[str]:
    """Yield the likely names of the pages that these recipes share, assuming that no sprite is trimmed."""
    first = recipes[0]
    if first.budget and not first.fills_page:
        count = first.budget * MIB / (first.page_size**2 * first.bytes_per_texel * len(first.maps))
    else:
        count = sum(r.view_count * r.most_frames / max(first.page_side // r.cell, 1) ** 2 for r in recipes)
    for page in range(max(math.ceil(count), 1)):
        yield from (page_file(name, map_name, page, first.file_format) for map_name in first.maps)


def expected_frames(name: str, recipe: Recipe) -> Iterator[str]:
    for sprite in range(recipe.view_count * recipe.most_frames if recipe.writes_frames else 0):
        frame, view = divmod(sprite, recipe.view_count)
        yield from (frame_file(name, map_name, frame, view, recipe.file_format) for map_name in recipe.maps)
