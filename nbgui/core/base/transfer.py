"""Running a download so that it can be cancelled even while the server is silent, and saying why one failed."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from nbgui.core.base.errors import Cancelled
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress


class Transfer:
    """One download of about `size` bytes. The code that receives them calls `count`."""

    def __init__(self, title: str, size: int) -> None:
        self._title, self._size = title, size
        self._received = 0
        self._abandoned = threading.Event()

    def count(self, size: int) -> None:
        """Add received bytes to the progress, and raise `Cancelled` once nobody is waiting for them."""
        if self._abandoned.is_set():
            raise Cancelled
        self._received += size

    def run(self, download: Callable[[], object], progress: Progress) -> None:
        """Run `download` in a daemon thread, report progress until it ends, and raise what it raises."""
        outcome: Future[object] = Future()

        def work() -> None:
            try:
                outcome.set_result(download())
            except Exception as error:
                outcome.set_exception(error)

        progress.step(self._title, 0, self._size)
        threading.Thread(target=work, daemon=True).start()
        try:
            while not wait([outcome], timeout=0.05).done:
                progress.step(self._title, min(self._received, self._size), self._size)
        finally:
            self._abandoned.set()
        outcome.result()


def connection_failure(error: BaseException, address: str) -> str:
    """Return a clause that says why a request failed. It names the proxy, if there is one, and no password.

    Parameters
    ----------
    error : BaseException
        What an HTTP client raised. The reason given is the first error in its chain.
    address : str
        The URL that was asked for.
    """
    from requests.utils import get_environ_proxies, select_proxy

    while cause := error.__cause__ or error.__context__:
        error = cause
    reason = " ".join(str(getattr(error, "strerror", None) or error).split()).rstrip(".") or type(error).__name__
    if proxy := select_proxy(address, get_environ_proxies(address)):
        text = tr(
            "the connection to {address} through the proxy {proxy} failed ({reason})",
            address=address,
            proxy=proxy,
            reason=reason,
        )
    else:
        text = tr("the connection to {address} failed ({reason})", address=address, reason=reason)
    return re.sub(r"[^\s/]*@", "", text)
