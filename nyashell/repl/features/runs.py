"""Ends the runs that are still set aside when the session does."""

from nyashell.repl.host import Host


def install(host: Host) -> None:
    async def stop_runs() -> None:
        if host.assistance:
            await host.assistance.stop_runs()

    host.cleanup.push_async_callback(stop_runs)
