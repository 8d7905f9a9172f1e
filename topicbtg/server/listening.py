"""The socket that the server listens on."""

import socket
from ipaddress import ip_address

from topicbtg.data.errors import InputError
from topicbtg.options import require_range


def listen(host: str, port: int, has_key: bool) -> socket.socket:
    require_range("--port", port, 0, 65535)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"--host {host!r} is not an address. Give one such as 127.0.0.1 or ::1.") from None
    # IPv4 first: more clients can reach it.
    family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    if not has_key and not ip_address(address[0]).is_loopback:
        raise InputError(
            f"--host {host} lets other machines in, so it needs a key. Set TOPICBTG_API_KEY or give --api-key."
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(
            f"Port {port} of {host} cannot be used: {error.strerror}. Choose another --port or --host."
        ) from None
    # Connections inherit this, and asyncio sets it only on sockets of its own. Without it an answer's body
    # waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if listener.family == socket.AF_INET6 else f"http://{host}:{port}"
