// Turns standard input into a PNG on standard output, inside a sandbox: node draw.mjs svg|mermaid TOOL_FOLDER.
// Mermaid runs here on a stand-in for a browser's document.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [mode, folder] = process.argv.slice(-2);
const modules = `${folder}/node_modules`;
const require = createRequire(`${folder}/`);
const load = (file) => import(pathToFileURL(`${modules}/${file}`));
const fontFile = readFileSync(`${modules}/svgdom/fonts/OpenSans-Regular.ttf`);
const font = require("fontkit").create(fontFile);
const family = "Open Sans";
const pageWidth = 900;
const maxSide = 2000;
// A diagram is drawn at twice its size, to stay sharp on a dense screen.
const zoom = mode === "svg" ? 1 : 2;
// Only the kinds of diagram that have been seen to come out right without a browser are drawn.
const kinds = /^(flowchart|sequence|state|class|er$|gantt|pie|gitGraph|mindmap|timeline|journey|quadrantChart|xychart|requirement|packet|block|sankey|c4)/;
// These stand in for rules that need HTML labels, or !important.
const corrections = `
  #diagram .mindmap-node circle + .label text { text-anchor: middle }
  #diagram text.journey-section, #diagram text.task { fill: #333 }
  #diagram marker.extension path, #diagram marker.aggregation path { fill: white }`;

function inherited(element, name) {
  for (let e = element; e?.getAttribute; e = e.parentNode) {
    const value = e.style.getPropertyValue(name) || e.getAttribute(name);
    if (value) return value;
  }
}

const fontSize = (element) => {
  const size = inherited(element, "font-size") ?? "16";
  return (parseFloat(size) || 16) * (size.endsWith("em") ? 16 : size.endsWith("ex") ? 8 : 1);
};

function length(element, name) {
  const value = element.getAttribute(name) ?? "";
  return parseFloat(value) * (value.endsWith("em") ? fontSize(element) : 1);
}

const textWidth = (text, element) => (font.layout(text).advanceWidth / font.unitsPerEm) * fontSize(element);

function bounds(points) {
  if (points.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const [xs, ys] = [0, 1].map((axis) => points.map((p) => p[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

// textBox measures rows of text. svgdom's own measure knows no em, in which Mermaid spaces them.
function textBox(text) {
  const rows = [];
  let y = 0;
  const visit = (node) => {
    if (node.nodeType === node.TEXT_NODE) {
      rows.at(-1).width += textWidth(node.data, node.parentNode);
      return;
    }
    const [atX, atY] = [length(node, "x"), length(node, "y")];
    y = (Number.isNaN(atY) ? y : atY) + (length(node, "dy") || 0);
    if (rows.length === 0 || !Number.isNaN(atX)) rows.push({ x: atX || 0, y, width: 0, node });
    node.childNodes.forEach(visit);
  };
  visit(text);
  return bounds(
    rows.filter((row) => row.width > 0).flatMap(({ x, y, width, node }) => {
      const left = x - width * ({ middle: 0.5, end: 1 }[inherited(node, "text-anchor")] ?? 0);
      return [[left, y - 0.95 * fontSize(node)], [left + width, y + 0.25 * fontSize(node)]];
    }),
  );
}

function groupBox(group) {
  const shapes = group.childNodes.filter((child) => child.matrixify && !/^(defs|marker|style|symbol|clipPath|title)$/.test(child.nodeName));
  return bounds(
    shapes.flatMap((child) => {
      const { x, y, width, height } = child.getBBox();
      const m = child.matrixify();
      const corners = width || height ? [[x, y], [x + width, y], [x, y + height], [x + width, y + height]] : [];
      return corners.map(([x, y]) => [m.a * x + m.c * y + m.e, m.b * x + m.d * y + m.f]);
    }),
  );
}

async function pretendToBeABrowser() {
  const dom = await load("svgdom/main-module.js");
  const window = dom.createHTMLWindow();
  const shapeBox = dom.SVGGraphicsElement.prototype.getBBox;
  dom.SVGGraphicsElement.prototype.getBBox = function () {
    if (/^(text|tspan)$/.test(this.nodeName)) return textBox(this);
    return /^(g|svg|a|switch)$/.test(this.nodeName) ? groupBox(this) : shapeBox.call(this);
  };
  dom.SVGGraphicsElement.prototype.getBoundingClientRect = function () {
    return this.getBBox();
  };
  dom.SVGTextContentElement.prototype.getComputedTextLength = function () {
    return textWidth(this.textContent, this);
  };
  Object.defineProperties(dom.Element.prototype, {
    offsetWidth: { value: pageWidth },
    parentElement: { get() { return this.parentNode; } },
    toJSON: { value() {} },
    compareDocumentPosition: {
      value(other) {
        const [precedes, follows, siblings] = [2, 4, this.parentNode?.childNodes ?? []];
        return siblings.indexOf(other) > siblings.indexOf(this) ? follows : precedes;
      },
    },
  });
  class CSSStyleSheet {
    cssRules = [];
    insertRule(cssText) { return this.cssRules.push({ cssText, style: { setProperty() {} } }) - 1; }
    replaceSync(cssText) { this.cssRules = [{ cssText }]; }
  }
  Object.assign(globalThis, { window, document: window.document, CSSStyleSheet, screen: { availWidth: pageWidth } });
  // Nothing but pixels leaves this process, so there is no markup to make safe.
  const { default: purify } = await load("dompurify/dist/purify.es.mjs");
  Object.assign(purify, { sanitize: (text) => text, addHook() {} });
}

async function diagram(source) {
  const missing = [...source].find((char) => char > "~" && !font.hasGlyphForCodePoint(char.codePointAt(0)));
  if (missing) throw new Error(`the font has no ${missing}`);
  await pretendToBeABrowser();
  const { default: mermaid } = await load("mermaid/dist/mermaid.core.mjs");
  mermaid.initialize({
    startOnLoad: false, securityLevel: "loose", suppressErrorRendering: true,
    htmlLabels: false, fontFamily: family, journey: { textPlacement: "tspan" }, timeline: { textPlacement: "tspan" },
    layout: "dagre", secure: ["htmlLabels", "fontFamily", "securityLevel", "layout"],
  });
  const kind = mermaid.detectType(source);
  if (!kinds.test(kind)) throw new Error(`${kind} needs a browser`);
  const svg = plainCSS((await mermaid.render("diagram", source)).svg);
  if (/<foreignObject|="[^"]*\bNaN\b/.test(svg)) throw new Error("this diagram needs a browser");
  return svg;
}

// plainCSS rewrites what a browser takes in its stride and resvg would draw wrongly.
function plainCSS(svg) {
  const css = (text) =>
    text
      .replaceAll(/\s*!important/g, "")
      .replaceAll(/stroke-width:\s*-[\d.]+/g, "stroke-width:2")
      .replaceAll(/hsl(a?)\((-?[\d.]+)/g, (_, alpha, hue) => `hsl${alpha}(${Math.round(((hue % 360) + 360) % 360)}`)
      .replaceAll(/hsl\([^)]*NaN[^)]*\)/g, "gray");
  return svg
    .replaceAll("&amp;nbsp;", " ")
    .replace(/<style>.*?<\/style>/s, (sheet) => sheet.replace("</style>", `${corrections}</style>`))
    .replaceAll(/<style>.*?<\/style>|<[a-z][^>]*>/gs, (markup) => css(markup).replace(' fill=""', ""));
}

async function rasterise(svg) {
  const { initWasm, Resvg } = require("@resvg/resvg-wasm");
  await initWasm(readFileSync(`${modules}/@resvg/resvg-wasm/index_bg.wasm`));
  const fonts = { fontBuffers: [fontFile], defaultFontFamily: family, sansSerifFamily: family, serifFamily: family, monospaceFamily: family };
  const { width, height } = new Resvg(svg, { font: fonts });
  const fitTo = { mode: "zoom", value: Math.min(zoom, maxSide / Math.max(width, height)) };
  const background = mode === "svg" ? undefined : "white"; // in Mermaid's dark theme, several kinds lose their lines
  return new Resvg(svg, { font: fonts, fitTo, background }).render().asPng();
}

try {
  console.log = console.error;
  const input = readFileSync(0, "utf8");
  process.stdout.write(await rasterise(mode === "svg" ? input : await diagram(input)));
} catch (error) {
  console.error(process.env.DEBUG ? error.stack : String(error.message).split("\n")[0]);
  process.exitCode = 1;
}
