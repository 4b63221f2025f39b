"""The name under which the package above imports this folder's classes."""

from . import CLASSES as CLASSES
