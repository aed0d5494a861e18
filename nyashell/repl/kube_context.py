"""The context and namespace that kubectl or helm would use. Starting kubectl to ask would take too long."""

import os
from collections.abc import Sequence

from nyashell.risk.arguments import split_arguments
from nyashell.risk.words import literal

_VALUED = ("-n", "--namespace", "--context", "--kube-context", "--kubeconfig", "-f", "-l", "-o", "-p")
_MAX_LENGTH = 1 << 22


def describe_cluster(words: Sequence[str], files: Sequence[str] | None, directory: str = "") -> str:
    """Without ``files``, only what the arguments say."""
    arguments = split_arguments([literal(word) for word in words], _VALUED)

    def given(*flags: str) -> str:
        return next((word.text for word in reversed(arguments.values_of(flags))), "")

    context, namespace = given("--context", "--kube-context"), given("-n", "--namespace")
    if files is not None:
        chosen = [given("--kubeconfig")] if given("--kubeconfig") else files
        configs = [_read(os.path.join(directory, os.path.expanduser(name))) for name in chosen if name]
        context = context or next(filter(None, (current for current, _ in configs)), "")
        namespace = namespace or next((known[context] for _, known in configs if context in known), "")
    if not arguments.flags.isdisjoint(("-A", "--all-namespaces")):
        place = "every namespace"
    else:
        place = namespace and f"namespace {namespace}"
    return ", ".join(filter(None, [context and f"context {context}", place]))


def _read(path: str) -> tuple[str, dict[str, str]]:
    """The current context, and each context's namespace."""
    import yaml  # type: ignore[import-untyped,unused-ignore]

    try:
        with open(path, encoding="utf-8-sig") as file:
            config = yaml.load(file.read(_MAX_LENGTH), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        contexts = config.get("contexts") or []
        namespaces = {entry["name"]: entry["context"].get("namespace") or "default" for entry in contexts}
        return str(config.get("current-context", "")), namespaces
    except (OSError, ValueError, LookupError, TypeError, AttributeError, yaml.YAMLError):
        return "", {}
