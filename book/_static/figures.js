// The built book's figures: panels that stack on a phone, and downloads that are made on a click.

const PHONE = matchMedia("screen and (max-width: 600px)");
const childParts = (parent, part) => [...parent.querySelectorAll(`:scope > [data-part="${part}"]`)];

// What a part covers. Its own bounding box would count the clipped ends of its curves.
function extent(svg, parts) {
  const toFigure = svg.getScreenCTM().inverse();
  const marks = parts.flatMap((part) => [...part.querySelectorAll("text, :scope > g > path:not([clip-path])")]);
  const corners = marks.flatMap((mark) => {
    const { left, top, right, bottom } = mark.getBoundingClientRect();
    return [new DOMPoint(left, top), new DOMPoint(right, bottom)].map((point) => point.matrixTransform(toFigure));
  });
  const [xs, ys] = ["x", "y"].map((axis) => corners.map((corner) => corner[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

// Panels that share an axis have its labels once, so each needs a copy before they part.
function borrowLabels(axes, all) {
  const frame = (one) => one.querySelector("path").getBBox();
  childParts(axes, "matplotlib.axis").forEach((axis, place) => {
    const [along, across] = place ? ["y", "x"] : ["x", "y"];
    const labelled = (one) => [...(childParts(one, "matplotlib.axis")[place]?.querySelectorAll(":scope > g > g > text") ?? [])];
    const lender = all.find((one) => labelled(one).length && Math.abs(frame(one)[along] - frame(axes)[along]) < 1);
    if (labelled(axes).length || !lender || !axis.querySelector("use, path")) return;
    const shift = { x: 0, y: 0, [across]: frame(axes)[across] - frame(lender)[across] };
    const copy = childParts(lender, "matplotlib.axis")[place].cloneNode(true);
    copy.setAttribute("transform", `translate(${shift.x} ${shift.y})`);
    axis.replaceWith(copy);
  });
}

function stack(svg) {
  const sheet = svg.querySelector(":scope > g");
  const axes = childParts(sheet, "axes");
  const panels = [...Map.groupBy(axes, (one) => one.querySelector("path")?.getAttribute("d")).values()]; // Twins stay together.
  if (panels.length < 2 || svg.parentElement.scrollWidth <= svg.parentElement.clientWidth) return;
  svg.unstacked = svg.cloneNode(true);
  axes.forEach((one) => borrowLabels(one, axes));
  const bars = childParts(sheet, "colorbar");
  bars.forEach((bar, place) => panels[panels.length === bars.length ? place : panels.length - 1].push(bar));
  const notes = [...sheet.children].filter((part) => !panels.flat().includes(part) && part.querySelector("text"));
  const rows = [...panels, ...notes.map((note) => [note])].map((parts) => [parts, extent(svg, parts)]);
  const width = Math.max(220, ...rows.slice(0, panels.length).map(([, box]) => box.width)) + 8;
  let top = 4;
  for (const [parts, box] of rows.filter(([, box]) => box.width > 0)) {
    const scale = Math.min(1, width / box.width);
    const left = (width - scale * box.width) / 2;
    for (const part of parts) part.setAttribute("transform", `translate(${left} ${top}) scale(${scale}) translate(${-box.x} ${-box.y})`);
    top += scale * box.height + 12;
  }
  svg.setAttribute("viewBox", `0 0 ${width} ${top - 8}`);
  svg.style.cssText = `max-width: ${width * 1.6}px; min-width: ${width * 0.8}px`;
}

function arrange(root) {
  for (const svg of root.querySelectorAll("svg.plot")) {
    if (PHONE.matches && !svg.unstacked && svg.checkVisibility()) stack(svg);
    else if (!PHONE.matches && svg.unstacked) svg.replaceWith(svg.unstacked);
  }
}

function svgFile(svg, title, origin) {
  const file = svg.cloneNode(true);
  const { width, height } = svg.viewBox.baseVal;
  file.setAttribute("width", `${width}pt`);
  file.setAttribute("height", `${height}pt`);
  file.style.cssText = "font-family: Helvetica, Arial, sans-serif; stroke-linejoin: round";
  for (const [tag, textContent] of [["desc", origin], ["title", title]]) {
    file.prepend(Object.assign(document.createElementNS(svg.namespaceURI, tag), { textContent }));
  }
  return new XMLSerializer().serializeToString(file).replaceAll("var(--paper)", "#fff");
}

document.addEventListener("click", ({ target: link }) => {
  if (!link.matches('.downloads a[href="#"]')) return;
  const figure = link.closest("figure");
  const shown = figure.querySelector("svg.plot");
  const [make, type] = link.download.endsWith(".pdf") ? [pdfFile, "application/pdf"] : [svgFile, "image/svg+xml"];
  const content = make(shown.unstacked ?? shown, figure.querySelector("figcaption span").textContent, link.parentElement.title);
  link.href = URL.createObjectURL(new Blob([content], { type }));
});
document.addEventListener("DOMContentLoaded", () => arrange(document));
for (const event of ["explorer-frame", "toggle"]) document.addEventListener(event, ({ target }) => arrange(target), true);
PHONE.addEventListener("change", () => arrange(document));
