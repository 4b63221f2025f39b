"""The operators of impostors."""

from . import placing, rendering, settings

CLASSES = (*rendering.CLASSES, *placing.CLASSES, *settings.CLASSES)
