import pkgutil
from importlib import import_module
from types import ModuleType


def import_all(package: ModuleType) -> list[ModuleType]:
    """For a package whose modules each add something to a whole, such as fields to the schema."""
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return [import_module(module.name) for module in found]
