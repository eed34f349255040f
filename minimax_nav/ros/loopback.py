"""A DDS domain on this machine that nothing else is using."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from minimax_nav.errors import InputError

DOMAINS = range(20, 101)  # above 101, DDS ports fall among Linux's ephemeral ones
# RTPS 2.x section 9.6.1: a domain has 250 ports, and its first participant listens on the 11th.
_FIRST_PORT, _PORTS, _PARTICIPANT = 7400, 250, 10


def _bound(domain: int, offset: int) -> socket.socket:
    claim = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        claim.bind(("127.0.0.1", _FIRST_PORT + _PORTS * domain + offset))
    except OSError:
        claim.close()
        raise
    return claim


@contextmanager
def private_domain() -> Iterator[dict[str, str]]:
    """The environment variables of a free domain. Holding its last port keeps others out."""
    for domain in random.SystemRandom().sample(DOMAINS, len(DOMAINS)):
        try:
            _bound(domain, _PARTICIPANT).close()
            claim = _bound(domain, _PORTS - 1)
        except OSError:
            continue
        humble = os.environ.get("ROS_DISTRO") == "humble"
        with claim:
            yield {
                "ROS_DOMAIN_ID": str(domain),
                "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
                "ROS_STATIC_PEERS": "",
                "ROS_DISCOVERY_SERVER": "",
                **({"ROS_LOCALHOST_ONLY": "1"} if humble else {}),
            }
        return
    raise InputError(f"no ROS domain from {DOMAINS[0]} to {DOMAINS[-1]} is free on 127.0.0.1")
