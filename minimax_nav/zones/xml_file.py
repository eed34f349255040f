"""Reading an XML file that may come from anyone."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from minimax_nav.errors import InputError
from minimax_nav.zones.reading import decoded

MAX_TAGS = 2_000_000  # a small archive can hold many more, and each takes time and memory


def check_tags(documents: Iterable[bytes]) -> None:
    if sum(raw.count(b"<") for raw in documents) > MAX_TAGS:
        raise InputError(
            f"has more than the limit of {MAX_TAGS:,} tags; cut it down to the region of the flight"
        )


def _refuse_doctype(*_: object) -> None:
    raise InputError("has a <!DOCTYPE>, which can define entities and is not allowed; delete it")


def read_xml(raw: bytes) -> Element:
    """Its tags and their text. Namespaces are dropped: KML has had several, and files omit them."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler = lambda tag, _: builder.start(tag.rpartition(":")[2], {})
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(decoded(raw), True)
    except expat.ExpatError as cause:
        where = f"line {cause.lineno}, column {cause.offset + 1}"
        raise InputError(f"{where}: not valid XML: {expat.ErrorString(cause.code)}") from None
    return builder.close()
