// Builds elements. Text only ever becomes text nodes, so names and logs cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function seatBadge(seat) {
  return html("span", { class: `seat seat-${seat}` }, seat);
}

const ICONS = {
  first: "M2 2h2v12H2zM14 2v12L5 8z",
  back: "M11 2 5 8l6 6 1.4-1.4L7.8 8l4.6-4.6z",
  play: "M4 1v14l11-7z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  forward: "m5 2 6 6-6 6-1.4-1.4L8.2 8 3.6 3.4z",
  last: "M12 2h2v12h-2zM2 2v12l9-6z",
};

export function icon(name) {
  return svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}
