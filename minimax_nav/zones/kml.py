"""KML, and KMZ, which is KML in a zip archive. Its positions are longitude,latitude[,height]."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from minimax_nav.errors import InputError
from minimax_nav.settings import as_number, brief
from minimax_nav.zones.archive import DAMAGE, check_members
from minimax_nav.zones.reading import MAX_BYTES, Reading, labelled
from minimax_nav.zones.scope import Scope
from minimax_nav.zones.shapes import check_vertices, listed
from minimax_nav.zones.xml_file import check_tags, read_xml

_SHAPES = ("Polygon", "LinearRing", "LineString", "Point", "Model", "Track", "MultiTrack")
_LINKS = "network links, which are never followed"
_NO_GROUND = "what encloses no ground"
_SKIPPED = {
    **dict.fromkeys(("NetworkLink", "Update"), _LINKS),
    **dict.fromkeys(("GroundOverlay", "PhotoOverlay"), "pictures"),
}

Ring = list[list[str]]


def read_kml(raw: bytes, reading: Reading) -> None:
    _read({"": raw}, _Walk(reading))


def read_kmz(raw: bytes, reading: Reading) -> None:
    """Every KML file in it, whether or not the first one links to it."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            held = [each for each in archive.infolist() if "__MACOSX/" not in each.filename]
            members = [each for each in held if each.filename.lower().endswith(".kml")]
            check_members(members, MAX_BYTES)
            texts = [archive.open(each).read(each.file_size + 1) for each in members]
    except InputError:
        raise
    except DAMAGE as cause:
        raise InputError(f"is damaged, or is not a zip archive ({cause!s:.80})") from None
    documents = {each.filename: text for each, text in zip(members, texts, strict=True)}
    if not documents or len(documents) < len(members):
        raise InputError("holds two .kml files of one name" if members else "holds no .kml file")
    walk = _Walk(reading)
    for each in held:
        if each.filename.lower().endswith(".kmz"):
            walk.skip("archives inside it", brief(each.filename))
    _read(documents, walk)


def _read(documents: dict[str, bytes], walk: "_Walk") -> None:
    check_tags(documents.values())
    walk.held = set(documents) - {""}
    for name, raw in documents.items():
        try:
            walk.container(read_xml(raw), Scope())
        except InputError as cause:
            raise InputError(f"{brief(name)}: {cause}" if name else str(cause)) from None
    reading = walk.reading
    reading.does_not_say_in_or_out()
    reading.warnings += [f"skipped {kind}: {listed(names)}" for kind, names in walk.skipped.items()]
    if not (reading.zones or reading.faults):
        raise InputError("; ".join(["has no polygon", *reading.warnings]))


@dataclass
class _Walk:
    reading: Reading
    held: set[str] = field(default_factory=set)  # the files of the archive that are read anyway
    skipped: dict[str, list[str]] = field(default_factory=dict)
    placemarks: int = 0
    vertices: int = 0

    def skip(self, kind: str, name: str) -> None:
        self.skipped.setdefault(kind, []).append(name)

    def container(self, element: Element, scope: Scope) -> None:
        """A feature with no time of its own has that of its folder."""
        if element.find("TimeStamp") is not None:
            scope = Scope()
        elif (dates := element.find("TimeSpan")) is not None:
            scope = Scope().during([(_text(dates, "begin"), _text(dates, "end"))])
        if element.tag == "Placemark":
            self._placemark(element, scope)
        elif element.tag not in _SKIPPED:
            for child in element:
                self.container(child, scope)
        elif (link := _text(element, ".//href")) not in self.held:
            self.skip(_SKIPPED[element.tag], labelled(element.tag, _text(element, "name"), link))

    def _placemark(self, placemark: Element, scope: Scope) -> None:
        self.placemarks += 1
        name = labelled(f"placemark {self.placemarks}", _text(placemark, "name"))
        parts = list(_shapes(placemark))
        if not parts:
            self.skip(_NO_GROUND, name)
        for number, part in enumerate(parts, 1):
            self._shape(part, f"{name} part {number}" if len(parts) > 1 else name, scope)

    def _shape(self, shape: Element, name: str, scope: Scope) -> None:
        if shape.tag == "Polygon":
            outlines = self._rings(shape, "outerBoundaryIs//coordinates", name)
            holes = self._rings(shape, "innerBoundaryIs//coordinates", name)
        else:
            outlines, holes = self._rings(shape, "coordinates", name), []
        is_ring = shape.tag in ("Polygon", "LinearRing")
        if is_ring and len(outlines) != 1:
            raise InputError(f"{name}: has {len(outlines)} outlines; allowed: one")
        if len(outlines) == 1 and _encloses(outlines[0], is_ring):
            self.reading.add_polygon(name, outlines + holes, _extruded(scope, shape, outlines[0]))
        else:
            self.skip(_NO_GROUND, f"{name} (a {'wall' if is_ring else shape.tag})")

    def _rings(self, shape: Element, path: str, name: str) -> list[Ring]:
        rings = []
        for element in shape.iterfind(path):
            text = element.text or ""
            check_vertices(self.vertices + text.count(",") // 2)
            # Google Earth lets spaces follow the commas.
            words = ",".join(part.strip() for part in text.split(",")).split()
            self.vertices += len(words)
            check_vertices(self.vertices)
            if wrong := next((word for word in words if word.count(",") not in (1, 2)), None):
                raise InputError(
                    f"{name}: a position is {brief(wrong)}; allowed: longitude,latitude or "
                    "longitude,latitude,height, with decimal points"
                )
            rings.append([word.split(",") for word in words])
        return rings


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _shapes(element: Element) -> Iterator[Element]:
    for child in element:
        yield from [child] if child.tag in _SHAPES else _shapes(child)


def _encloses(ring: Ring, is_ring: bool) -> bool:
    """A path does if it ends where it began. The upright side of a solid does not."""
    if not is_ring:
        ends = [[as_number(word) for word in position[:2]] for position in ring[:1] + ring[-1:]]
        return len(ring) > 3 and ends[0] == ends[1]
    places = {(position[0], position[1]) for position in ring}
    return len(places) > 2 or len(set(map(tuple, ring))) < 3


def _extruded(scope: Scope, shape: Element, outline: Ring) -> Scope:
    """Only a polygon that is extruded to the ground is a solid, with a top and a bottom."""
    mode = _text(shape, "altitudeMode")
    if mode in ("", "clampToGround"):
        return scope
    heights = [as_number(position[2]) if len(position) > 2 else 0.0 for position in outline]
    if _text(shape, "extrude") not in ("1", "true") or not all(each > 0 for each in heights):
        return scope._replace(height_doubt="it is drawn at a height, but not as a solid")
    reference = "AGL" if mode == "relativeToGround" else mode
    return scope.between((None, None), (max(heights), reference), "m")
