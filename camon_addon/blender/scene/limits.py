"""How large a shot may be. Each count is checked before the memory for it is spent."""

from ...core.limits import Limit

FEWER_OBSTACLES = "Ignore some collections under Obstacles, or split the shot."
FEWER_SUBJECTS = "Make a crowd one subject by putting it in a collection, or split the shot."

SUBJECTS = Limit(50, "subjects", FEWER_SUBJECTS)
SUBJECT_FRAMES = Limit(500_000, "frames, counted for each subject", FEWER_SUBJECTS)
MOVERS = Limit(20_000, "or more moving objects and instances", FEWER_OBSTACLES)
MOVER_FRAMES = Limit(15_000_000, "or more frames, counted for each moving object and instance", FEWER_OBSTACLES)
TRIANGLES = Limit(40_000_000, "or more triangles within the camera's reach", FEWER_OBSTACLES)
LEVEL_TRIANGLES = Limit(40_000_000, "or more triangles of scenery", "Exclude some collections from the view layer.")
