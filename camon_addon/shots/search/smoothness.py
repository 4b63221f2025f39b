"""The cost of motion itself, over states (t, 5 or 6): position in camera distances, yaw, pitch and zoom."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from ...geometry.arrays import TINY, Floats, Ints, length
from ..framing_guide import PIN_SECONDS
from ..scene import ShotScene
from .holds import Fixed

# The weights of speed, acceleration and jerk, squared.
TRAVEL = (0.03, 4.0, 0.12)
TURN = (0.03, 1.0, 0.02)
ZOOM = (0.5, 4.0, 0.1)
TIMED, BETWEEN_HOLDS = 0.35, 0.008  # of those, where a cue or a pin says when the move should arrive
HELD = 1e9  # any change at all during a hold
OVER_LIMIT = 3000.0
LIMIT_MARGIN = 0.97  # a penalty is always exceeded a little


class Smoothness:
    """Penalises speed, acceleration and jerk, and going over the top speed or turn rate."""

    def __init__(self, scene: ShotScene, frames: Ints, scale: float, nearness: Floats, fixed: Fixed) -> None:
        """`nearness` is `scale` over the stride at each frame."""
        guide, frozen, (count, size_of_state) = scene.guide, fixed.frozen, fixed.frozen.shape
        times = frames * guide.pace / scene.shot.fps
        is_cued = guide.stillness.on_frames(guide.stillness.cues)[frames]
        is_near_pin = (np.abs(frames[:, None] - scene.shot.pinned_frames) < PIN_SECONDS * scene.shot.fps).any(axis=1)
        shares = np.where(is_cued | is_near_pin, TIMED, 1)
        shares[is_cued & fixed.still.any()] = BETWEEN_HOLDS
        self._kinds = np.array([[1.0, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 0], [0, 0, 0, 0, 0, 1]])[:, :size_of_state]
        inertia = 2 ** (3 * (scene.shot.motion.smoothness - 0.5))
        terms, stencils = [(np.tile([-1.0, 1], (count - 1, 1)), np.sqrt(HELD) * fixed.still)], np.ones((count, 1))
        for order in range(min(3, count - 1)):
            spacing = (times[order + 1 :] - times[: -order - 1]) / (order + 1)
            stencils = (np.pad(stencils[1:], ((0, 0), (1, 0))) - np.pad(stencils[:-1], ((0, 0), (0, 1)))) / spacing[
                :, None
            ]
            squares = np.outer(nearness[: len(stencils)] ** 2, TRAVEL[order] * self._kinds[0])
            squares += TURN[order] * self._kinds[1] + ZOOM[order] * self._kinds[2]
            squares *= sliding_window_view(shares, order + 2).min(axis=1)[:, None]
            terms.append((stencils, np.sqrt(squares) * inertia ** (order + 1)))
        self._operator = sparse.csr_matrix(sparse.vstack([_operator(*term, frozen.size) for term in terms]))
        self._hessian = sparse.csr_matrix(self._operator.T @ self._operator)
        self._band_shape = min(3 * size_of_state + 1, frozen.size), frozen.size  # jerk reaches three samples on
        self._bands = self._lower_bands(self._hessian)
        limits = LIMIT_MARGIN * np.array([guide.top_speed / scale, guide.top_turn_rate]) / guide.pace
        self._longest = np.diff(times)[:, None] * limits
        self._longest[(frozen[1:] & frozen[:-1])[:, [0, 3]]] = np.inf  # nothing can be done about those
        self._stiffness = np.sqrt(OVER_LIMIT)

    def stiffen_if_over(self, states: Floats) -> bool:
        """Raise the penalty if a speed limit is broken, and return whether one is."""
        if is_over := bool(self._excess(states).max() / self._stiffness > 1 / LIMIT_MARGIN - 1):
            self._stiffness *= 2.5
        return is_over

    def cost(self, states: Floats) -> float:
        return float(((self._operator @ states.ravel()) ** 2).sum() + (self._excess(states) ** 2).sum())

    def linearise(self, states: Floats) -> tuple[Floats, Floats]:
        """Return the lower bands of half the Gauss-Newton Hessian, and half the gradient."""
        bands, gradient = self._bands.copy(), self._hessian @ states.ravel()
        excess = self._excess(states)
        step, kind = np.nonzero(excess)
        if len(step):
            moves = np.diff(states, axis=0)[step] * self._kinds[kind]
            slopes = moves * (self._stiffness / (length(moves) * self._longest[step, kind]))[:, None]
            size = states.shape[1]
            entries = (np.repeat(np.arange(len(step)), 2 * size), (size * step[:, None] + np.arange(2 * size)).ravel())
            jacobian = sparse.csr_matrix((np.hstack([-slopes, slopes]).ravel(), entries), (len(step), states.size))
            bands += self._lower_bands(jacobian.T @ jacobian)
            gradient += jacobian.T @ excess[step, kind]
        return bands, gradient

    def _lower_bands(self, matrix: sparse.spmatrix) -> Floats:
        lower, bands = sparse.tril(matrix, format="coo"), np.zeros(self._band_shape)
        kept = lower.data != 0
        bands[(lower.row - lower.col)[kept], lower.col[kept]] = lower.data[kept]
        return bands

    def _excess(self, states: Floats) -> Floats:
        moves = np.diff(states, axis=0)
        lengths = np.column_stack([length(moves[:, :3]), length(moves[:, 3:5])])
        return self._stiffness * np.maximum(lengths / (self._longest + TINY) - 1, 0)


def _operator(stencils: Floats, weights: Floats, size: int) -> sparse.csr_matrix:
    """Return the matrix that applies stencils (t, width) to neighbouring states, with a weight (t, values) each."""
    (count, width), values = stencils.shape, weights.shape[1]
    columns = np.arange(count * values)[:, None] + values * np.arange(width)
    entries = (weights[..., None] * stencils[:, None]).ravel(), columns.ravel(), width * np.arange(count * values + 1)
    return sparse.csr_matrix(entries, (count * values, size))
