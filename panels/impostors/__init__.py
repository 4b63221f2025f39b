"""The panels of impostors."""

from . import advice, overview, settings

CLASSES = (overview.CAMON_PT_impostor, *settings.CLASSES, advice.CAMON_PT_impostor_advice)
