"""What the parent asks of the child process, and what comes back."""

from typing import NamedTuple

from ...core.errors import CamOnError
from ...impostors.recipe import Recipe


class SourceSpec(NamedTuple):
    """A source as the child process gets it. Data-blocks go by their full names, which include their libraries."""

    name: str  # of its files
    label: str
    members: tuple[str, ...]
    shown: tuple[str, ...]  # members that are hidden only because an impostor has replaced them
    root: str  # empty for a collection, which has an origin instead
    origin: tuple[float, ...]
    recipe: Recipe
    yaw: float = 0.0  # of its front: see `front`
    detects_front: bool = False  # from its bones, if it has any


class Gpus(NamedTuple):
    """The user's Cycles device preferences. Without a kind, the CPU renders."""

    kind: str = ""
    ids: tuple[str, ...] = ()
    peer_memory: bool = False
    metalrt: str = "AUTO"
    use_hiprt: bool = False
    use_oneapirt: bool = False
    kernel_optimization_level: str = "FULL"


class ChildJob(NamedTuple):
    """A bake or a comparison for the child process to do."""

    sources: tuple[SourceSpec, ...]
    scene: str
    metres: float  # in one of the scene's units
    folder: str  # where the child leaves its files
    shared_name: str = ""
    runs_scripts: bool = False
    gpus: Gpus = Gpus()
    compares: str = ""  # the metadata to compare the first source with, instead of baking
    distance: float = 0.0  # 0 compares at baked views
    view_count: int = 8
    seed: int = 0


class Comparison(NamedTuple):
    """How closely an impostor matches its mesh: the mean and least overlap of outlines, and the colour error."""

    overlap: float
    least_overlap: float
    colour_error: float  # of 255
    picture: str = ""


class Answer(NamedTuple):
    """What the child process reports when it ends."""

    error: str = ""
    notes: tuple[str, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    has_render_failed: bool = False  # so that another device may succeed


class RenderError(CamOnError):
    """Cycles gave no picture."""
