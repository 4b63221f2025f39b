"""How much of what lies behind it a shader lets the camera see. What cannot be read lets nothing through."""

from collections.abc import Callable

import numpy as np

from ....geometry.arrays import Floats
from ....geometry.formulas import Value, apply, constant, is_always
from . import node_math
from .sockets import Socket, Unreadable
from .values import ValueReader

NOTHING = constant(0)
FROSTING = (0.2, 0.45)  # the roughness up to which glass is clear, and from which it only shows a blur
DARKEST_CLEAR = 0.25  # darker glass dims what is behind it


class ShaderReader:
    """Reads the shaders of one material."""

    def __init__(self, values: ValueReader) -> None:
        self._values = values
        self.unread: list[str] = []  # what had to be taken as opaque
        self.refracts = False

    def transmittance(self, socket: Socket) -> Value:
        """Return how much shows through the shader that arrives at an input."""
        return self._or_nothing(self._read, socket)

    def _or_nothing(self, read: Callable[[Socket], Value], socket: Socket) -> Value:
        try:
            return read(socket)
        except Unreadable as cause:
            self.unread.append(str(cause))
            return NOTHING

    def _read(self, socket: Socket) -> Value:
        shader = self._values.links.source_of(socket)
        match shader.node.type if shader.rna.is_output else "":
            case "BSDF_PRINCIPLED":
                cut_out, glass = self._or_nothing(self._cut_out, shader), self._or_nothing(self._transmission, shader)
                return apply(node_math.mix, cut_out, glass, constant(1))
            case "BSDF_TRANSPARENT":
                return apply(node_math.mean, *self._values.inputs(shader, "Color"))
            case "BSDF_GLASS" | "BSDF_REFRACTION":
                return self._glass(shader, "Color")
            case "EEVEE_SPECULAR":
                return self._values.value(shader.input("Transparency"))
            case "ADD_SHADER":
                return apply(np.add, self.transmittance(shader.input(0)), self.transmittance(shader.input(1)))
            case "MIX_SHADER":
                return self._mixture(shader)
        return NOTHING

    def _cut_out(self, principled: Socket) -> Value:
        return apply(node_math.complement, self._values.value(principled.input("Alpha")))

    def _transmission(self, principled: Socket) -> Value:
        weight = self._values.value(principled.input("Transmission Weight"))
        if is_always(weight, 0):
            return NOTHING
        weight = apply(node_math.mix, self._values.value(principled.input("Metallic")), weight, NOTHING)
        return apply(np.multiply, weight, self._glass(principled, "Base Color"))

    def _glass(self, shader: Socket, colour: str) -> Value:
        clarity = apply(_clarity, *self._values.inputs(shader, "Roughness", colour))
        self.refracts |= not is_always(clarity, 0)
        return clarity

    def _mixture(self, shader: Socket) -> Value:
        first, second = self.transmittance(shader.input(1)), self.transmittance(shader.input(2))
        if isinstance(first, np.ndarray) and is_always(second, first.item()):
            return first  # the factor makes no difference, and may be a large texture
        try:
            return apply(node_math.mix, self._values.value(shader.input(0)), first, second)
        except Unreadable as cause:
            self.unread.append(str(cause))
            return apply(np.minimum, first, second)


def _clarity(roughness: Floats, colour: Floats) -> Floats:
    """A tint leaves the subject as easy to make out; frosting and darkness do not."""
    brightness = node_math.saturate(colour.max(axis=-1, keepdims=True) / DARKEST_CLEAR)
    return np.interp(roughness, FROSTING, (1, 0)) * brightness
