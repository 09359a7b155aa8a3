// A vector PDF from the few kinds of SVG element that matplotlib writes. Making it on a click keeps
// hundreds of frames' PDFs out of the page.

const pdfNumbers = (...numbers) => numbers.map((number) => Number(number).toFixed(4)).join(" ");
const pdfString = (text) => `<FEFF${text.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0")).join("")}>`;

function pdfPath(path) {
  let at = [0, 0];
  return path.replace(/([MLQCz])([^MLQCz]*)/g, (_, command, rest) => {
    if (command === "z") return "h ";
    let points = rest.trim().split(/\s+/).map(Number);
    // PDF has cubic curves only.
    if (command === "Q") points = [...[...at, points[2], points[3]].map((end, k) => (end + 2 * points[k % 2]) / 3), points[2], points[3]];
    at = points.slice(-2);
    return `${pdfNumbers(...points)} ${{ M: "m", L: "l" }[command] ?? "c"} `;
  });
}

function pdfColour(colour) {
  const channels = colour.match(/^rgb\((.*)\)/)?.[1].split(",") ?? Array(3).fill(colour.startsWith("var") ? 255 : 0);
  return pdfNumbers(...channels.map((channel) => channel / 255));
}

// `draw` paints a canvas of the given pixels. A stencil takes the fill colour wherever it has ink.
function pdfImage([x, y, width, height], [across, down], draw, isStencil) {
  const canvas = new OffscreenCanvas(across, down).getContext("2d");
  canvas.fillStyle = "#fff";
  canvas.fillRect(0, 0, across, down);
  canvas.fillStyle = "#000";
  draw(canvas);
  const pixels = canvas.getImageData(0, 0, across, down).data;
  const bytes = isStencil ? new Uint8Array((across * down) / 8) : pixels.filter((_, k) => k % 4 < 3);
  if (isStencil) for (let k = 0; k < across * down; k++) bytes[k >> 3] |= (pixels[4 * k] > 127) << (7 - (k & 7));
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const kind = isStencil ? "/IM true" : "/CS /RGB /BPC 8";
  return `q ${pdfNumbers(width, 0, 0, -height, x, y + height)} cm BI /W ${across} /H ${down} ${kind} /F /AHx ID ${hex}> EI Q\n`;
}

// Every PDF reader has Helvetica, for Latin-1. Other scripts are stencilled at 1,150 dots an inch.
function pdfText(element) {
  const { style } = element;
  const size = parseFloat(style.fontSize), isBold = Number(style.fontWeight) > 500, isItalic = /italic|oblique/.test(style.fontStyle);
  const font = `${isItalic ? "italic" : ""} ${isBold ? "bold" : ""} ${16 * size}px Helvetica, Arial, sans-serif`;
  const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font, fontKerning: "none" });
  const measure = (text) => ruler.measureText(text).width / 16;
  const text = element.textContent.replace(/[−–]/g, "–"), y = Number(element.getAttribute("y"));
  let x = element.getAttribute("x") - measure(text) * ({ middle: 0.5, end: 1 }[style.textAnchor] ?? 0);
  return text.replace(/([ -~\xa0-\xff–]+)|[^ -~\xa0-\xff–]+(?: +[^ -~\xa0-\xff–]+)*/g, (run, latin) => {
    const left = x, across = 8 * Math.ceil(2 * measure(run) + 1), down = Math.ceil(24 * size);
    x += measure(run);
    const write = (canvas) => Object.assign(canvas, { font }).fillText(run, 0, 16 * 1.1 * size);
    if (!latin) return pdfImage([left, y - 1.1 * size, across / 16, down / 16], [across, down], write, true);
    const codes = [...run].map((character) => (character === "–" ? 0x96 : character.charCodeAt(0)).toString(16)).join("");
    return `BT /F${isBold + 2 * isItalic} ${size} Tf 1 0 0 -1 ${pdfNumbers(left, y)} Tm <${codes}> Tj ET\n`;
  });
}

function pdfPaint(element, style) {
  const [fill, stroke] = [style.fill || "black", style.stroke || "none"];
  const alpha = (own) => Math.round(100 * (style.opacity || 1) * (own || 1));
  let drawn = `${pdfColour(fill)} rg ${pdfColour(stroke)} RG /f${alpha(style.fillOpacity)} gs /s${alpha(style.strokeOpacity)} gs `;
  if (element.tagName === "text") return drawn + pdfText(element);
  drawn += `${parseFloat(style.strokeWidth || 1)} w ${{ round: 1, square: 2 }[style.strokeLinecap] ?? 0} J `;
  drawn += `[${style.strokeDasharray?.replace(/px|,/g, " ") ?? ""}] 0 d ${pdfPath(element.getAttribute("d") ?? "")}`;
  return drawn + "nSfB"[2 * !/^(none|url)/.test(fill) + (stroke !== "none")];
}

function pdfElement(svg, element, inherited = {}) {
  if (!["g", "use", "path", "text", "image"].includes(element.tagName)) return "";
  const target = (attribute) => svg.getElementById(element.getAttribute(attribute).match(/#([\w-]+)/)[1]);
  const box = (one) => ["x", "y", "width", "height"].map((name) => Number(one.getAttribute(name)));
  const style = { ...inherited };
  for (const name of element.style) style[name.replace(/-(.)/g, (_, letter) => letter.toUpperCase())] = element.style.getPropertyValue(name);
  let drawn = "q ";
  for (const { matrix: m } of element.transform.baseVal) drawn += `${pdfNumbers(m.a, m.b, m.c, m.d, m.e, m.f)} cm `;
  if (element.hasAttribute("clip-path")) {
    const clip = target("clip-path").firstElementChild;
    drawn += `${clip.tagName === "rect" ? `${pdfNumbers(...box(clip))} re` : pdfPath(clip.getAttribute("d"))} W n `;
  }
  if (element.tagName === "g") drawn += [...element.children].map((child) => pdfElement(svg, child, style)).join("");
  else if (element.tagName === "use") drawn += `1 0 0 1 ${pdfNumbers(...box(element).slice(0, 2))} cm ${pdfElement(svg, target("xlink:href"), style)}`;
  else if (element.tagName === "image") {
    const sharpness = Math.ceil(600 / Math.max(...box(element).slice(2)));
    const pixels = box(element).slice(2).map((length) => sharpness * Math.ceil(length));
    drawn += pdfImage(box(element), pixels, (canvas) => Object.assign(canvas, { imageSmoothingEnabled: false }).drawImage(element, 0, 0, ...pixels));
  } else drawn += pdfPaint(element, style);
  return `${drawn} Q\n`;
}

function pdfFile(svg, title, origin) {
  const { width, height } = svg.viewBox.baseVal;
  const content = `1 0 0 -1 0 ${height} cm 1 j\n${[...svg.children].map((child) => pdfElement(svg, child)).join("")}`;
  const fonts = ["", "-Bold", "-Oblique", "-BoldOblique"].map((face, k) => `/F${k} << /Type /Font /Subtype /Type1 /BaseFont /Helvetica${face} /Encoding /WinAnsiEncoding >>`);
  const alphas = Array.from({ length: 101 }, (_, k) => `/f${k} << /ca ${k / 100} >> /s${k} << /CA ${k / 100} >>`);
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${width} ${height}] /Contents 4 0 R /Resources << /Font << ${fonts.join(" ")} >> /ExtGState << ${alphas.join(" ")} >> >> >>`,
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    `<< /Title ${pdfString(title)} /Subject ${pdfString(origin)} >>`,
  ];
  let file = "%PDF-1.4\n", index = "xref\n0 6\n0000000000 65535 f \n";
  objects.forEach((object, k) => {
    index += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${k + 1} 0 obj\n${object}\nendobj\n`;
  });
  return `${file}${index}trailer\n<< /Size 6 /Root 1 0 R /Info 5 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
}
