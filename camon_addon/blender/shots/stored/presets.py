"""Applying Blender preset files to a shot. They are read as data and never run."""

import ast
import re
from pathlib import Path

import bpy
from bpy.types import PropertyGroup

from ....core.errors import CamOnError, unknown_name
from ....shots.goals import SHOT_GOALS, SUBJECT_GOALS
from ...data.property_values import default_of
from ...data.transaction import transaction
from ...properties.shot import CamOnShot

BUNDLED = Path(__file__).resolve().parents[3]  # holds presets/, where Blender looks for it
SHOTS, PROFILES = "camon/shots", "camon/follow"
SUBJECT_VALUES = ("part", "weight", *(name for goal in SUBJECT_GOALS for name in (goal.switch, *goal.properties)))
# What each name in a preset file may set.
VALUES = {
    "shot": (
        *("motion", "orbit_angle", "smoothness", "use_lens", "lens", "use_zoom", "lens_min", "lens_max"),
        *(
            name
            for goal in SHOT_GOALS
            if not (goal.of_picture or goal.of_move)
            for name in (goal.switch, *goal.properties)
        ),
        "may_mirror",
    ),
    "main": SUBJECT_VALUES,
    "other": SUBJECT_VALUES,
    "follow": (
        *("height_weight", "distance_weight", "orientation_weight", "coherence_weight", "visibility_weight"),
        "coherence",
    ),
}


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def find_preset(name: str) -> Path:
    """Find a preset file by its name in any spelling: "close-up", "Close Up", "closeup", or just "tracking"."""
    folders = [BUNDLED / "presets" / kind for kind in (SHOTS, PROFILES)]
    folders += [Path(folder) for kind in (SHOTS, PROFILES) for folder in bpy.utils.preset_paths(kind)]
    files = {path.stem.lower().replace("_", "-"): path for folder in folders for path in sorted(folder.glob("*.py"))}
    letters = re.sub(r"[\W_]", "", name.casefold())
    matches = [path for stem, path in files.items() if re.sub(r"[\W_]", "", stem) == letters]
    matches = matches or [path for stem, path in files.items() if _words(name) <= _words(stem)]
    if len(matches) != 1:
        raise unknown_name("preset", name, files, f"Choose one of: {', '.join(files)}.")
    return matches[0]


def apply_preset(shot: CamOnShot, path: Path) -> None:
    """Apply a preset. Its `main` is the first subject and `other` the rest, which by default only stay in sight."""
    values = _read(path)
    needs_two = bool(values["other"]) and values["other"].get("weight", 1) != 0
    if values["main"] and len(shot.subjects) < (2 if needs_two else 1):
        needed = "two subjects" if shot.subjects else "a subject"
        raise CamOnError(
            f"The preset {path.stem.replace('_', ' ')!r} needs {needed}. Add one more, then pick it again."
        )
    targets: list[tuple[str, PropertyGroup, dict[str, object]]] = []
    if values["follow"]:
        targets.append(("follow", shot.follow, values["follow"]))
    if values["shot"] or values["main"]:
        targets.append(("shot", shot, values["shot"]))
        for index, subject in enumerate(shot.subjects):
            targets.append(("main", subject, (values["other"] or {"use_size": False}) if index else values["main"]))
    try:
        with transaction() as changes:
            for role, owner, given in targets:
                defaults = {name: default_of(owner.bl_rna.properties[name]) for name in VALUES[role]}
                changes.set(owner, **defaults | given)
            if values["shot"] or values["main"]:
                shot.kind_name = path.stem.replace("_", " ")
    except (TypeError, ValueError) as error:
        raise CamOnError(f"The preset {path.name!r} has a value that does not fit: {error}. Save it again.") from error


def _read(path: Path) -> dict[str, dict[str, object]]:
    values: dict[str, dict[str, object]] = {role: {} for role in VALUES}
    line = 1
    try:
        for statement in ast.parse(path.read_bytes()).body:
            line = statement.lineno
            match statement:
                case ast.Assign(targets=[ast.Attribute(value=ast.Name(id=role), attr=name)], value=value):
                    if name not in VALUES.get(role, ()):
                        raise ValueError(name)
                    values[role][name] = ast.literal_eval(value)
                case ast.Import() | ast.Assign(targets=[ast.Name()]) | ast.Expr(value=ast.Constant()):
                    pass  # what lets Blender itself run the file
                case _:
                    raise ValueError(statement)
    except OSError as error:
        raise CamOnError(f"Cannot read the preset {str(path)!r}: {error.strerror}. Pick another.") from error
    except (SyntaxError, ValueError, TypeError) as error:
        line = getattr(error, "lineno", None) or line
        raise CamOnError(f"Line {line} of the preset {path.name!r} is no setting that CamOn knows. Mend it.") from error
    if not any(values.values()):
        raise CamOnError(f"The preset {path.name!r} sets nothing. Save it again.")
    return values
