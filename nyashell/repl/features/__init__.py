"""What hooks into an interactive session. Each module here has ``install(host: Host) -> None``.

They load before the editor starts, so anything slow to import is imported where it is used.
"""

import importlib
import pkgutil

MODULES = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
