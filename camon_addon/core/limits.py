"""A size beyond which work is refused."""

from typing import NamedTuple

from .errors import CamOnError


class Limit(NamedTuple):
    most: int
    counted: str
    cure: str

    def check(self, holder: str, count: int) -> None:
        if count > self.most:
            raise CamOnError(f"{holder} has {count:,} {self.counted}, and CamOn takes up to {self.most:,}. {self.cure}")
