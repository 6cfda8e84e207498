"""One actor sends all of a cluster's requests to Wikimedia, so that its limits hold for the sum."""

import asyncio
from typing import Any

import ray
import tenacity

from mfshve.fetch.settings import CrawlSettings
from mfshve.fetch.status import FetchError
from mfshve.fetch.transport import Reply
from mfshve.fetch.wikimedia import Wikimedia
from pipeline import cluster


class _Sender(Wikimedia):
    async def send(self, url: str, crawl: CrawlSettings) -> Reply | FetchError:
        try:
            return await self.request(url, crawl)
        except FetchError as error:
            return error


class SharedWikimedia:
    """Stands in for `Wikimedia` in any worker of any job."""

    def __init__(self) -> None:
        self._actor: Any = None

    def attach(self) -> None:
        """Find the actor, or start it. It lasts no longer than the process that started it."""
        cluster.connect()
        options = {"name": "wikimedia", "namespace": "mfshve", "get_if_exists": True}
        actor: Any = ray.remote(num_cpus=0, max_concurrency=100_000)(_Sender)
        self._actor = actor.options(**options).remote()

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
        sleep=asyncio.sleep,
        reraise=True,
    )
    async def _send(self, url: str, crawl: CrawlSettings) -> Reply | FetchError:
        if self._actor is None:
            self.attach()
        actor = self._actor
        try:
            return await actor.send.remote(url, crawl)
        except ray.exceptions.RayActorError:  # its job has ended, or its node is lost
            if self._actor is actor:
                self._actor = None
            raise
