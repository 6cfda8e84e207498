"""One actor sends all of a cluster's requests to Wikimedia, so that its limits hold for the sum."""

import asyncio
from typing import Any

import ray
import tenacity

from mfshve import __version__
from mfshve.fetch.settings import CrawlSettings
from mfshve.fetch.status import FetchError
from mfshve.fetch.transport import Reply
from mfshve.fetch.wikimedia import Wikimedia

_IDLE_SECONDS = 60


class _Sender(Wikimedia):
    """Belongs to no job, since others may be using it when one ends. It ends itself when idle."""

    def __init__(self, idle_seconds: float) -> None:
        super().__init__()
        self._idle_seconds = idle_seconds
        self._busy = 0
        self._ending: asyncio.TimerHandle | None = None

    async def send(self, url: str, crawl: CrawlSettings) -> Reply | FetchError:
        self._busy += 1
        if self._ending:
            self._ending.cancel()
        try:
            return await self.request(url, crawl)
        except FetchError as error:
            return error
        finally:
            self._busy -= 1
            if not self._busy:
                loop, itself = asyncio.get_running_loop(), ray.get_runtime_context().current_actor
                self._ending = loop.call_later(self._idle_seconds, ray.kill, itself)


class SharedWikimedia:
    """Stands in for `Wikimedia` in any driver or worker."""

    def __init__(self) -> None:
        self._actor: Any = None

    async def request(self, url: str, crawl: CrawlSettings) -> Reply:
        try:
            reply = await self._send(url, crawl)
        except ray.exceptions.RayError as error:
            raise FetchError("unreachable", type(error).__name__) from None
        if isinstance(reply, FetchError):
            raise reply
        return reply

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(ray.exceptions.RayActorError),
        stop=tenacity.stop_after_attempt(4),
        wait=tenacity.wait_exponential(),
        reraise=True,
    )
    async def _send(self, url: str, crawl: CrawlSettings) -> Reply | FetchError:
        actor = self._actor = self._actor or _find_or_start()
        try:
            return await actor.send.remote(url, crawl)
        except ray.exceptions.RayActorError:  # it was idle, or its node is lost
            if self._actor is actor:
                self._actor = None
            raise


def _find_or_start() -> Any:
    sender: Any = ray.remote(num_cpus=0, max_concurrency=100_000, lifetime="detached")(_Sender)
    named = sender.options(name="wikimedia", namespace=f"mfshve-{__version__}", get_if_exists=True)
    return named.remote(_IDLE_SECONDS)
