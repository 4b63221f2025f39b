"""How large a level may be. Each count is checked before the memory for it is spent."""

from ...core.limits import Limit

PARTS = Limit(50_000, "parts, with those in collection instances", "Split it, or exclude some of its collections.")
VERTICES = Limit(100_000, "vertices", "Use a simpler mesh.")
RAIL_POINTS = Limit(100_000, "points", "Raise its Spacing.")
POINTS = Limit(2_000_000, "vertices, weights, rail points and poses", "Split it, or simplify its largest parts.")
FRAMES = Limit(200_000, "frames to play", "Shorten the range.")
SAMPLES = Limit(5_000_000, "places to record, one a frame for all that moves", "Shorten the range, or move less.")
