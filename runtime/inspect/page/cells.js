// Builds the rows and cells that the page's tables are made of.
import { el } from "./dom.js";
import { keyed } from "./patch.js";

export const row = (key, ...cells) => keyed(key, el("tr", "", ...cells));
export const cell = (...children) => el("td", "", ...children);
export const number = (text, bad) => el("td", bad ? "n bad" : "n", text);
export const wide = (colSpan, node) => Object.assign(node, { colSpan });
export const orNone = (rows, columns) => (rows.length ? rows : [row("", wide(columns, el("td", "faint", "none")))]);
// isolated wraps text that a player chose, so that its right-to-left characters cannot reorder the text around it.
export const isolated = (text) => el("bdi", "", text);

// labelled attaches a column heading to a cell. The style sheet shows the heading when the page is too narrow
// for columns.
export function labelled(label, node) {
  node.dataset.label = label;
  return node;
}

// peerCells returns the two cells that begin a row about a peer: its ID and its name.
export function peerCells(id, name) {
  return [labelled("peer", cell(id)), name ? el("td", "name", isolated(name)) : el("td", "faint", "unnamed")];
}
