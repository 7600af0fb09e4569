"""How an origin is reached: through which proxy, and trusting which certificate authorities."""

import os
import re
import ssl
import threading
from functools import cached_property
from pathlib import Path
from urllib.parse import quote
from urllib.request import getproxies

from requests.utils import DEFAULT_CA_BUNDLE_PATH, select_proxy, should_bypass_proxies
from urllib3 import disable_warnings
from urllib3.exceptions import InsecureRequestWarning
from urllib3.util import create_urllib3_context

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings.fetch import FetchSettings
from cobnut.plugins.protocols.network import described
from cobnut.plugins.protocols.secrets import expanded


class Routes:
    def __init__(self, settings: FetchSettings) -> None:
        self._settings = settings
        self._proxies = {"all": _proxy_url(settings)} if settings.proxy_host else getproxies()
        self._exceptions = ",".join(name.removeprefix("*.") for name in settings.proxy_exceptions) or None
        self._lock = threading.Lock()

    def proxy(self, origin: str) -> str | None:
        proxy = select_proxy(origin, self._proxies)
        if not proxy or should_bypass_proxies(origin, self._exceptions):
            return None
        if "://" not in proxy:
            return f"http://{proxy}"
        if not proxy.lower().startswith(("http://", "https://")):
            raise CobnutError(f"Only http and https proxies can be used, not {proxy.partition(':')[0]}.")
        return proxy

    def tls(self) -> ssl.SSLContext:
        with self._lock:  # Loading the authorities takes as long as a hundred requests, so do it once.
            return self._tls

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        if not self._settings.verify_tls:
            disable_warnings(InsecureRequestWarning)
            return create_urllib3_context(cert_reqs=ssl.CERT_NONE)
        context = create_urllib3_context()
        context.load_default_certs()  # The system's, and those in SSL_CERT_FILE.
        bundles = (DEFAULT_CA_BUNDLE_PATH, os.environ.get("REQUESTS_CA_BUNDLE"), self._settings.ca_file)
        for name in filter(None, bundles):
            path = Path(name).expanduser()
            try:
                if path.is_dir():
                    context.load_verify_locations(capath=path)
                else:
                    context.load_verify_locations(cafile=path)
            except OSError as error:
                raise CobnutError(f"No certificate authority can be read from {path}: {described(error)}.") from None
        return context


def _proxy_url(settings: FetchSettings) -> str:
    scheme, _, host = settings.proxy_host.rstrip("/").rpartition("://")
    port = "" if re.search(r":\d+$", host) else f":{settings.proxy_port}"
    user, password = (quote(expanded(each), safe="") for each in (settings.proxy_user, settings.proxy_password))
    return f"{scheme or 'http'}://{f'{user}:{password}@' if user else ''}{host}{port}"
