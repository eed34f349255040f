"""MAVROS's MessageInterval, carried as text by a service that is installed and needs no build."""

from diagnostic_msgs.srv import AddDiagnostics as MessageInterval

_make = MessageInterval.Request.__init__


def _as_text(self, *, message_id=0, message_rate=0.0):
    assert (type(message_id), type(message_rate)) == (int, float)
    _make(self, load_namespace=f"{message_id} {message_rate}")


MessageInterval.Request.__init__ = _as_text
