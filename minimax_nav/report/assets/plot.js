// What the charts have in common: marks and labels in an SVG element.

const RIGHT = 18; // pixels of margin

class Plot {
  constructor(svg) {
    this.svg = svg;
  }

  add(tag, attributes) {
    const element = document.createElementNS(this.svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return this.svg.appendChild(element);
  }

  label(text, x, y, anchor = "middle") {
    this.add("text", { x, y, "text-anchor": anchor }).textContent = text;
  }
}
