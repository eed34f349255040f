"""Reads our launch files as `ros2 launch` does, since it cannot be installed from PyPI.

It knows only the tags, attributes and substitutions that they use, and fails on any other.
"""

import re
from typing import NamedTuple
from xml.etree import ElementTree

from support.ros import ROOT

ATTRIBUTES = {
    "arg": {"name", "default", "description"},
    "let": {"name", "value"},
    "group": {"if"},
    "include": {"file"},
    "node": {"pkg", "exec", "name", "namespace", "output", "args"},
}
TRUTHS = {"true": True, "false": False}


class Launched(NamedTuple):
    package: str
    executable: str
    namespace: str
    parameters: dict
    params_file: str | None
    remap: dict
    words: list
    environment: dict


def _expand(text, values):
    def substitute(match):
        kind, _, rest = match[1].partition(" ")
        if kind == "eval":
            return str(eval(rest.strip("'")))
        shares = {"minimax_nav": ROOT}
        return str(
            {"var": values, "find-pkg-share": shares, "dirname": {"": ROOT / "launch"}}[kind][rest]
        )

    while "$(" in text:
        text, count = re.subn(r"\$\(([^()]*)\)", substitute, text)
        assert count, text
    return text


def _node(element, values):
    def get(item, name):
        return _expand(item.get(name, ""), values)

    parameters, params_file = {}, None
    for item in element.findall("param"):
        if item.get("from"):
            params_file = get(item, "from")
        else:
            convert = {"str": str, "bool": TRUTHS.get}[item.get("type")]
            parameters[item.get("name")] = convert(get(item, "value"))
    remap = {item.get("from"): get(item, "to") for item in element.findall("remap")}
    where = element.get("pkg"), element.get("exec"), get(element, "namespace").strip("/")
    environment = {item.get("name"): get(item, "value") for item in element.findall("env")}
    return Launched(
        *where, parameters, params_file, remap, get(element, "args").split(), environment
    )


def _visit(parent, values):
    for element in parent:
        assert set(element.attrib) <= ATTRIBUTES[element.tag], element.attrib
        name = element.get("name")
        if element.tag == "arg" and name not in values:
            values[name] = _expand(element.attrib["default"], values)
        elif element.tag == "let":
            values[name] = _expand(element.get("value"), values)
        elif element.tag == "group" and TRUTHS[_expand(element.get("if", "true"), values)]:
            yield from _visit(element, dict(values))
        elif element.tag == "include":
            values |= {arg.get("name"): _expand(arg.get("value"), values) for arg in element}
            included = ElementTree.parse(_expand(element.get("file"), values))
            yield from _visit(included.getroot(), values)
        elif element.tag == "node":
            yield _node(element, values)


def _read(name, arguments):
    root = ElementTree.parse(ROOT / "launch" / name).getroot()
    values = {key: str(value) for key, value in arguments.items()}
    return list(_visit(root, values)), values


def nodes_of(name, **arguments):
    return _read(name, arguments)[0]


def stop_timeouts(name, **arguments):
    """Seconds from SIGINT to SIGTERM, and from that to SIGKILL. A group's values do not count."""
    values = _read(name, arguments)[1]
    return [float(values.get(key, 5)) for key in ("sigterm_timeout", "sigkill_timeout")]


def start(network, node):
    return network.start(
        node.executable,
        namespace=node.namespace,
        remap=node.remap,
        params_file=node.params_file,
        **node.parameters,
    )


def launch(network, name, **arguments):
    return [start(network, node) for node in nodes_of(name, **arguments)]
