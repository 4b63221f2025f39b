"""CamOn's library. Scripts use `camon_addon.api`; every other module is private."""
