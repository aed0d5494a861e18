"""A live shell on a host. It is the local shell's code over another transport."""

import os

from nyashell.remote.connection import Connection
from nyashell.remote.pool import in_thread
from nyashell.remote.startup import Started, start_shell
from nyashell.remote.transport import ChannelTransport
from nyashell.shell.live import LiveShell
from nyashell.shell.protocol import Phase


class RemoteShell(LiveShell):
    def __init__(self, connection: Connection, started: Started, origin: LiveShell | None) -> None:
        transport = ChannelTransport(started.channel)
        super().__init__(transport, started.protocol)
        self.connection = connection
        self.host, self.system, self.origin = connection.name, started.system, origin
        self._channel = started.channel

        def remove_hook_files() -> None:
            if self.exited or self.state.plain_reason or self.state.phase is not Phase.RUNNING:
                self._watchers.remove(remove_hook_files)
                transport.later(started.staging.close)

        self._watchers.append(remove_hook_files)
        remove_hook_files()

    @classmethod
    async def start(
        cls, connection: Connection, size: os.terminal_size, origin: LiveShell | None = None
    ) -> "RemoteShell":
        """Without an ``origin``, nobody will type into it, so it is of no use unless the hooks work."""
        started = await in_thread(lambda: start_shell(connection, size, hooks_required=not origin))
        return cls(connection, started, origin)

    @property
    def was_cut_off(self) -> bool:
        """It ended with the connection, not by itself."""
        return self.exited and not self.connection.is_open and self._channel.exit_status < 0
