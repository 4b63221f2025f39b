"""Recording one obstacle that may move or deform, frame by frame."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, hold_nearest, length
from ..meshes import Mesh
from .obstacles import Obstacle, PlacedMesh

TRIANGLES_A_FRAME = 150  # each stored pose costs a tree, so larger meshes are stored less often
LONGEST_POSE_SECONDS = 0.2
STORED_VERTICES = 4_000_000


class MoverTrack:
    """Keeps the matrix of every frame, and the mesh of some."""

    def __init__(self, name: str, opaque: bool, subject: int, frame_count: int, fps: float) -> None:
        self._name, self.opaque, self._subject, self._fps = name, opaque, subject, fps
        self._meshes: list[Mesh] = []
        self._mesh_at = np.full(frame_count, -1)
        self._matrices = np.zeros((frame_count, 4, 4), dtype=np.float32)
        self._stored_at, self._stored_middle = 0, np.zeros(3)

    def record(self, frame: int, mesh: Mesh, matrix: Floats) -> None:
        self._matrices[frame] = matrix
        if not self._meshes or self._meshes[-1].vertices.shape != mesh.vertices.shape:
            self._store(frame, mesh)
        elif self._meshes[-1] is not mesh:
            travel = self._middle_of(mesh) - self._stored_middle
            if frame - self._stored_at < self._stride(mesh):
                # Between stored poses the last one still travels, even if only bones move it.
                self._matrices[frame, :3, 3] += matrix[:3, :3] @ travel
            elif travel.any() or not np.array_equal(self._meshes[-1].vertices, mesh.vertices):
                self._store(frame, mesh)
        self._mesh_at[frame] = len(self._meshes) - 1

    def _store(self, frame: int, mesh: Mesh) -> None:
        self._meshes.append(mesh)
        self._stored_at, self._stored_middle = frame, self._middle_of(mesh)

    @staticmethod
    def _middle_of(mesh: Mesh) -> Floats:
        some = mesh.vertices[:: 1 + len(mesh.vertices) // 64]
        return np.einsum("nd->d", some, dtype=float) / len(some)  # `mean` takes several times as long

    def _stride(self, mesh: Mesh) -> float:
        by_size = min(len(mesh.triangles) / TRIANGLES_A_FRAME, LONGEST_POSE_SECONDS * self._fps)
        return max(by_size, len(mesh.vertices) * len(self._mesh_at) / STORED_VERTICES)

    def as_still(self) -> PlacedMesh | None:
        """Return it as still scenery if it never moved, as many things that could move never do."""
        if self._subject < 0 and not self._mesh_at.any() and (self._matrices == self._matrices[0]).all():
            return PlacedMesh(self._name, self._meshes[0], self._matrices[0].astype(float))
        return None

    def as_mover(self) -> Obstacle | None:
        matrices = self._matrices.astype(float)
        shown = (self._mesh_at >= 0) & (np.abs(np.linalg.det(matrices[:, :3, :3])) > 1e-24)
        if not shown.any():
            return None
        matrices, meshes = matrices[hold_nearest(shown)], self._meshes
        # Nearest-point queries run in the mesh's own space, which must not be stretched.
        stretch = length(matrices[:, :3, :3].transpose(0, 2, 1)).max(axis=0)
        if np.ptp(stretch) > 1e-3 * stretch.max():
            meshes = [replace(mesh, vertices=(mesh.vertices * stretch).astype(np.float32)) for mesh in meshes]
            matrices[:, :3, :3] /= stretch
        mesh_at = np.where(shown, self._mesh_at, -1)
        return Obstacle(tuple(meshes), mesh_at, matrices, (self._name,), None, self.opaque, self._subject)
