"""Where the dashboard listens, and the address by which people reach it."""

import re
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from rulee_garvis.engine.errors import InputError

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PUBLIC_URL = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w~-][\w.~-]*)*/?", re.ASCII)


def is_loopback(host: str) -> bool:
    number = _as_number(host)
    return number.is_loopback if number else host == "localhost"


@dataclass(frozen=True)
class Site:
    host: str = "127.0.0.1"
    share: bool = False
    public_url: str = ""  # a proxy's address for the dashboard

    def __post_init__(self) -> None:
        if not self.host:
            raise InputError("Give --host an address, such as 127.0.0.1 or 0.0.0.0.")
        if self.public_url and not _PUBLIC_URL.fullmatch(self.public_url):
            raise InputError("Give --public-url a plain address, such as https://example.org/rules.")

    @property
    def shared(self) -> bool:
        """Whether links are needed. They are whenever another machine could get here."""
        return self.share or bool(self.public_url) or not is_loopback(self.host)

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url).path.rstrip("/")

    @property
    def secure(self) -> bool:
        return self.public_url.startswith("https:")

    @property
    def public_origin(self) -> str:
        """As a browser writes it, without the scheme's usual port."""
        parts = urlsplit(self.public_url.lower())
        usual_port = ":443" if self.secure else ":80"
        return self.public_url and f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"

    def address(self, port: int | str) -> str:
        """The address of the home page, without its last slash."""
        if self.public_url:
            return self.public_origin + self.prefix
        name = socket.gethostname().lower() if self._on_every_address else self.host.strip("[]")
        return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"

    def answers_to(self, name: str) -> bool:
        """Any other name may be a foreign site's, pointed at this machine to pass as the same origin."""
        if name in (*_LOOPBACK_NAMES, self.host.strip("[]").lower(), urlsplit(self.public_url).hostname):
            return True
        machine = socket.gethostname().lower()
        return self._on_every_address and (name in (machine, f"{machine}.local") or bool(_as_number(name)))

    @property
    def _on_every_address(self) -> bool:
        number = _as_number(self.host)
        return bool(number and number.is_unspecified)


def _as_number(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None
