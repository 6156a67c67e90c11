"use strict";
// The page's data, and what its parts share. Users' text only ever becomes text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const rows = data.rows;
const total = rows[0];
rows.forEach((row, index) => {
  row.index = index;
  row.children = [];
  row.depth = index ? rows[row.parent].depth + 1 : 0;
  if (index) rows[row.parent].children.push(row);
});
const regions = rows.slice(1).filter((row) => row.seconds !== null);

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("roofline").namespaceURI, tag), attributes, children);

function figure(value) {
  if (value === null) return "n/a";
  if (value >= 1000 && value < 1e12) return Math.round(value).toLocaleString("en");
  if (value && (value < 0.001 || value >= 1000)) return value.toExponential(2);
  return value ? value.toPrecision(value < 999.5 ? 3 : 4) : "0";
}
const percent = (share, digits = 0) => (share === null ? "n/a" : `${(100 * share).toFixed(digits)}%`);
const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const known = (value) => value !== null && value !== undefined;

function pathOf(row) {
  const names = [row.name];
  for (let above = rows[row.parent]; above && above !== total; above = rows[above.parent]) {
    names.push(above.name);
  }
  return names.reverse().join(" / ");
}

// The share of all ranks' time that is a region's own, without its children.
const ownShare = (row) => (total.mean ? (row.self * row.ranks) / (total.mean * total.ranks) : 0);

byId("command").textContent = data.command;
document.title = `tallymark: ${shorten(data.command, 80)}`;
byId("summary").textContent = data.summary;
byId("warnings").append(...data.warnings.map((text) => html("p", { class: "warning" }, text)));
byId("legend").append(...data.legend.map((text) => html("li", {}, text)));
