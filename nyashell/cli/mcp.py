"""nyashell mcp: the MCP server."""

import argparse
import asyncio

from nyashell.cli.status import CommandError, Status
from nyashell.config.loading import SettingsError, load_settings
from nyashell.control.mcp_server import serve
from nyashell.tools.target import TargetError


def main(arguments: argparse.Namespace) -> int:
    try:
        asyncio.run(serve(arguments.target, load_settings()))
    except (SettingsError, TargetError) as error:
        raise CommandError(str(error), Status.USAGE) from None
    return Status.DONE
