"""Where settings and data live. Light enough to import before the first prompt."""

import os

import appdirs


def config_folder() -> str:
    return appdirs.user_config_dir("nyashell")


def config_file() -> str:
    return os.path.join(config_folder(), "config.toml")


def data_file(name: str) -> str:
    return os.path.join(appdirs.user_data_dir("nyashell"), name)


def create_private(path: str) -> None:
    """Make sure that the file exists, and that only its owner can read it or list its folder."""
    folder = os.path.dirname(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    os.chmod(folder, 0o700)
    # Never opened if it exists: closing a second descriptor would drop SQLite's locks.
    if not os.path.exists(path):
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def replace_file(path: str, text: str) -> None:
    """All at once, so that another shell never reads half of it. A new file is private."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    mode = os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o600
    draft = f"{path}.{os.getpid()}"
    with open(os.open(draft, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, mode), "w", encoding="utf-8") as file:
        file.write(text)
    os.replace(draft, path)
