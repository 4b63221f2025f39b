"""A size beyond which work is refused."""

from typing import NamedTuple

from .errors import CamOnError


class Limit(NamedTuple):
    """The most that CamOn takes of something."""

    most: int
    counted: str  # what is counted, such as "triangles"
    cure: str

    def check(self, holder: str, count: int) -> None:
        if count > self.most:
            raise CamOnError(f"{holder} has {count:,} {self.counted}, and CamOn takes up to {self.most:,}. {self.cure}")
