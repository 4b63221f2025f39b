"""How large a bake may be."""

from ..limit import Limit

SPRITES = Limit(100_000, "sprites", "Use fewer views or frames.")
TRIANGLES = Limit(20_000_000, "triangles", "Lower its subdivision for renders, or bake a simpler copy.")
INSTANCES = Limit(1_000_000, "objects and instances", "Thin them out, or bake it in parts.")
