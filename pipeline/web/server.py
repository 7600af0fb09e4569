"""Opens the port and runs the application on it."""

import errno
import socket
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from cobnut.pipeline.errors import CobnutError

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8080


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port: the default one, or any free one if that is taken."""
    wanted = DEFAULT_PORT if port is None else port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), wanted), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded.
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            raise CobnutError(f"Cannot listen on {host}, port {wanted}: {error}") from None
        if port is None:
            return listen(host, 0)
        raise CobnutError(f"Port {port} is in use. Choose another with --port, or leave that out.") from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def is_public(listener: socket.socket) -> bool:
    return not ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It keeps no log of requests: what people search for is their own business."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
    )
