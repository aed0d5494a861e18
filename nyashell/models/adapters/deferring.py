"""Lets an SDK's client be imported without the thousands of generated types that its packages re-export.

They take a second to import, and the adapters use none. importlib's LazyLoader does not help: it loads a
package as soon as any module inside is imported.
"""

import importlib
import importlib.util
import re
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_DEFERRED = re.compile(r"(?:openai|anthropic)(?:\.lib|\.types(?:\..+)?)?")
_IMPORT = re.compile(r"(?m)^from (\.[\w.]+) import (\([^)]*\)|.*)")


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        origins = {
            name: origin
            for origin, entries in _IMPORT.findall(self.get_source(self.name) or "")
            for name, alias in re.findall(r"(\w+)(?: as (\w+))?", entries)
            if alias in ("", name)
        }

        def find(name: str) -> object:
            if name in origins:
                return getattr(importlib.import_module(origins[name], self.name), name)
            if importlib.util.find_spec(f"{self.name}.{name}"):
                return importlib.import_module(f"{self.name}.{name}")
            del module.__getattr__
            SourceFileLoader.exec_module(self, module)  # anything else needs the real __init__
            return getattr(module, name)

        vars(module)["__getattr__"] = find


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if _DEFERRED.fullmatch(name) else None
        if spec and spec.submodule_search_locations and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


def defer_sdk_types() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
