"""The vault as a picture."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dbt_groundwork.vault.catalog import Entity, parents

_FILLS = {"hub": "#bcd9f5", "link": "#bfe6c4", "satellite": "#fbe9a6", "derived": "#e3d7f3"}
_HEIGHT, _ROW, _GAP, _LETTER, _MARGIN = 40, 52, 70, 8, 16


def _role(entity: Entity) -> str:
    if entity.is_derived:
        return "derived"
    return next((role for role in ("hub", "link") if entity.kind.endswith(role)), "satellite")


class Diagram:
    def __init__(self, entities: Mapping[str, Entity]) -> None:
        self.entities = {
            name: entities[name]
            for name in sorted(entities)
            if entities[name].kind not in ("end_dated", "snapshots")
        }
        self._behind = {name: it.reads[0] for name, it in entities.items() if it.kind == "end_dated"}
        self.edges = {name: self._targets(name, it) for name, it in self.entities.items()}

    def _targets(self, name: str, entity: Entity) -> list[str]:
        if entity.is_derived:
            found = [self._behind.get(other, other) for other in entity.reads]
        else:
            found = [other for key in entity.references for other in parents(self.entities, name, key)]
        return [other for other in dict.fromkeys(found) if other in self.entities]

    def mermaid(self) -> str:
        ids = {name: f"n{number}" for number, name in enumerate(self.entities)}
        lines = ["flowchart LR"]
        for name, entity in self.entities.items():
            label = "".join(one if one.isalnum() or one in "_ " else f"#{ord(one)};" for one in name)
            lines.append(f'  {ids[name]}["{label}"]:::{_role(entity)}')
        for name, targets in self.edges.items():
            arrow = "-.->" if self.entities[name].is_derived else "-->"
            lines += [f"  {ids[name]} {arrow} {ids[to]}" for to in targets]
        lines += [f"  classDef {role} fill:{fill},stroke:#444,color:#111" for role, fill in _FILLS.items()]
        return "\n".join(lines) + "\n"

    def _places(self) -> dict[str, tuple[int, float]]:
        """Columns and rows. From the left: links' satellites, links, hubs, their satellites, the derived."""
        by_role = {role: [it for it in self.entities if _role(self.entities[it]) == role] for role in _FILLS}
        places: dict[str, tuple[int, float]] = {}

        def stack(names: list[str], column: int, outer: int) -> int:
            row = 0
            for name in names:
                around = [it for it in by_role["satellite"] if self.edges[it][:1] == [name]]
                places.update({it: (outer, row + at) for at, it in enumerate(around)})
                places[name] = column, row + max(len(around) - 1, 0) / 2
                row += max(len(around), 1)
            return row

        def pull(link: str) -> float:
            rows = [places[hub][1] for hub in self.edges[link] if hub in places]
            return sum(rows) / max(len(rows), 1)

        last = stack(by_role["hub"], 2, 3)
        last_link = stack(sorted(by_role["link"], key=pull), 1, 0)
        loose = [it for it in by_role["satellite"] if it not in places]
        places.update({it: (3, last + at) for at, it in enumerate(loose)})
        # Each on a row of its own, along which its lines pass no other table.
        below = max(last + len(loose), last_link)
        places.update({it: (4, below + at) for at, it in enumerate(by_role["derived"])})
        return places

    def svg(self) -> str:
        places = self._places()
        used = sorted({column for column, _ in places.values()})
        width = _LETTER * max(16, *map(len, places), 0) + 2 * _MARGIN
        corners = {
            name: (_MARGIN + used.index(column) * (width + _GAP), _MARGIN + row * _ROW)
            for name, (column, row) in places.items()
        }
        right = max((x for x, _ in corners.values()), default=0) + width + _MARGIN
        bottom = max((y for _, y in corners.values()), default=0) + _HEIGHT + _MARGIN
        root = Element(
            "svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {right:g} {bottom:g}", width=f"{right:g}"
        )
        root.set("style", "font-family: monospace; font-size: 13px; text-anchor: middle")
        SubElement(root, "rect", width="100%", height="100%", fill="#fff")
        for name, targets in self.edges.items():
            for target in targets:
                (x1, y1), (x2, y2) = sorted((corners[name], corners[target]))
                x1, y1, y2 = x1 + width, y1 + _HEIGHT / 2, y2 + _HEIGHT / 2
                curve = f"M{x1:g} {y1:g} C{x1 + _GAP / 2:g} {y1:g} {x2 - _GAP / 2:g} {y2:g} {x2:g} {y2:g}"
                line = SubElement(root, "path", d=curve, fill="none", stroke="#777")
                if self.entities[name].is_derived:
                    lane = x1 + 8 + 7 * (places[name][1] % 8)
                    line.set("d", f"M{x2:g} {y2:g} H{lane:g} V{y1 + _HEIGHT / 4:g} H{x1:g}")
                    line.attrib.update({"stroke": "#8561c5", "stroke-dasharray": "4 3"})
        for name, (x, y) in corners.items():
            box, middle = SubElement(root, "g", transform=f"translate({x:g} {y:g})"), f"{width / 2:g}"
            fill = _FILLS[_role(self.entities[name])]
            SubElement(box, "rect", width=str(width), height=str(_HEIGHT), rx="6", fill=fill, stroke="#444")
            SubElement(box, "text", x=middle, y="17", fill="#111").text = name
            SubElement(
                box, "text", x=middle, y="32", fill="#555", style="font-size: 10px"
            ).text = self.entities[name].kind
        indent(root)
        return tostring(root, encoding="unicode") + "\n"
