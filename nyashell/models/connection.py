"""One provider, connected: its key, its adapter, its share of requests at once, and the retries."""

import asyncio
import logging
import subprocess
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import TypeVar

from nyashell.config.loading import SettingsError
from nyashell.models.adapters import Adapter, create_adapter
from nyashell.models.providers import Provider, checked_key
from nyashell.models.task import ModelError
from nyashell.privacy.redactor import Redactor

T = TypeVar("T")
Notify = Callable[[str], None]

MAX_RETRY_WAIT = 30.0
_FIRST_RETRY_WAIT = 0.5
_KEY_COMMAND_TIMEOUT = 60
_LONGEST_VARIABLE = 100_000  # the kernel refuses to pass one much longer


class Connection:
    def __init__(self, provider: Provider, redactor: Redactor) -> None:
        self._provider = provider
        self._redactor = redactor
        self._slots = asyncio.Semaphore(provider.concurrency)
        self._opening: asyncio.Future[Adapter] | None = None

    async def open(self, variables: Mapping[str, str]) -> Adapter:
        """The SDK loads in a worker thread, once, however many wait for it or give up."""
        if not self._opening or (self._opening.done() and self._opening.exception()):
            self._opening = asyncio.ensure_future(self._open(variables))
        return await asyncio.shield(self._opening)

    async def persist(
        self, label: str, attempt: Callable[[], Awaitable[T]], notify: Notify, *, patient: bool = True
    ) -> T:
        """Try again after a passing fault. One who is not ``patient`` has somewhere else to turn."""
        retries, tried = self._provider.retries, 0
        while True:
            try:
                async with self._slots:
                    return await attempt()
            except ModelError as error:
                error.args = (f"{label}: {self._redactor.mask_secrets(str(error))}",)
                logging.getLogger(__name__).debug("try %d failed (%s): %s", tried + 1, error.fault, error)
                if error.fault == "key" and self._provider.key_command:
                    await self.close()  # the command may give a newer key next time
                long_wait = error.retry_after > MAX_RETRY_WAIT and not patient
                if error.fault != "passing" or error.answered or tried == retries or long_wait:
                    raise
                wait = min(max(error.retry_after, _FIRST_RETRY_WAIT * 2 ** min(tried, 10)), MAX_RETRY_WAIT)
                tried += 1
                notify(f"{error}; retry {tried}/{retries} in {wait:.3g}s")
            await asyncio.sleep(wait)

    async def close(self) -> None:
        opening, self._opening = self._opening, None
        if opening and not opening.cancel() and not opening.cancelled() and not opening.exception():
            await opening.result().close()

    async def _open(self, variables: Mapping[str, str]) -> Adapter:
        provider = self._provider
        if provider.key_command:
            provider = replace(provider, api_key=await _run_key_command(provider, variables))
        self._redactor.learn(provider.api_key)
        return await asyncio.to_thread(create_adapter, provider)


async def _run_key_command(provider: Provider, variables: Mapping[str, str]) -> str:
    setting = f"the command in providers.{provider.name}.api_key"
    process = await asyncio.create_subprocess_shell(
        provider.key_command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # it may trace the key
        env={name: value for name, value in variables.items() if len(value) < _LONGEST_VARIABLE},
        start_new_session=True,  # the keyboard has an owner already
    )
    try:
        output, _ = await asyncio.wait_for(process.communicate(), _KEY_COMMAND_TIMEOUT)
    except TimeoutError:
        raise SettingsError(f"{setting} gave no key in {_KEY_COMMAND_TIMEOUT}s") from None
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode or not output.strip():
        problem = f"exited with status {process.returncode}" if process.returncode else "printed nothing"
        raise SettingsError(f"{setting} {problem}; run it yourself to see why")
    return checked_key(output.decode(errors="replace").strip().splitlines()[0])
