"""Tortoise models, a file per subject. Times are microseconds, as `core.clock` gives them."""

import pkgutil

MODULES = [module.name for module in pkgutil.iter_modules(__path__, f"{__name__}.")]
