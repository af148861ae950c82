// Draws the bandwidth graphs.
import { bytes, count, disclosure, el } from "./dom.js";
import { keyed } from "./patch.js";

const graphedSeconds = 60;
// A graph names this many of its costliest parts, such as channels or fields. The other parts are drawn as one band.
const maxNamedParts = 6;
// Colours are numbered as the CSS classes ink0 to ink6. The band of unnamed parts has the last colour.
const restColour = maxNamedParts;

// coloursByGraph maps a graph's title to the colours in which its named parts were last drawn.
const coloursByGraph = new Map();

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

// stack draws a stacked area chart, with one step for each second and the newest second at the right.
// A limit other than 0 is drawn as a dashed line. stack returns the chart and its highest total.
function stack(series, limit, seriesColours) {
  const length = series[0]?.length ?? 0;
  const peak = Math.max(0, ...Array.from({ length }, (_, t) => sum(series.map((values) => values[t]))));
  // Leave out a limit that is far above the data, because making room for its line would flatten the graph.
  if (limit > 10 * peak) limit = 0;
  const y = (value) => 100 - (100 * value) / Math.max(peak, limit, 1);
  const left = graphedSeconds - length;
  const outline = (values) => values.flatMap((v, t) => [`${left + t},${y(v)}`, `${left + t + 1},${y(v)}`]);
  let below = Array(length).fill(0);
  const layers = series.map((values, i) => {
    const above = values.map((v, t) => v + below[t]);
    const points = [...outline(above), ...outline(below).reverse()].join(" ");
    below = above;
    return svgElement("polygon", { class: `ink${seriesColours[i]}`, points });
  });
  if (limit) layers.push(svgElement("line", { x1: 0, x2: graphedSeconds, y1: y(limit), y2: y(limit) }));
  const attributes = { viewBox: `0 0 ${graphedSeconds} 100`, preserveAspectRatio: "none", "aria-hidden": true };
  return { peak, svg: svgElement("svg", attributes, ...layers) };
}

function figure(title, now, ...rest) {
  return el("figure", "", el("figcaption", "", el("b", "", title), el("span", "n", now)), ...rest);
}

// budgetGraph draws one quantity against its limit, and highlights figures that exceed the limit.
function budgetGraph(title, values, limit, format) {
  const { peak, svg } = stack([values], limit, [0]);
  const over = (value) => (limit && value > limit ? "bad" : "");
  const note = limit ? `peak ${format(peak)} of ${format(limit)}` : `peak ${format(peak)}`;
  const current = el("span", over(values.at(-1)), format(values.at(-1) ?? 0));
  return figure(title, current, svg, el("small", over(peak) || "faint", note));
}

// rank takes one object for each second, which maps part names to bits. It returns one entry for each part, with the
// part's bytes in every second. The costliest part comes first.
function rank(seconds) {
  const byName = new Map();
  seconds.forEach((second, t) => {
    for (const [name, bits] of Object.entries(second ?? {})) {
      if (!byName.has(name)) byName.set(name, Array(seconds.length).fill(0));
      byName.get(name)[t] = bits / 8;
    }
  });
  const ranked = [...byName].map(([name, values]) => ({ name, values, total: sum(values) }));
  return ranked.sort((a, b) => b.total - a.total || a.name.localeCompare(b.name));
}

// chooseColours returns a colour for each name. A part keeps its colour when its rank changes.
function chooseColours(title, names) {
  const kept = new Map([...(coloursByGraph.get(title) ?? [])].filter(([name]) => names.includes(name)));
  const free = [...Array(maxNamedParts).keys()].filter((colour) => ![...kept.values()].includes(colour));
  for (const name of names) {
    if (!kept.has(name)) kept.set(name, free.shift());
  }
  coloursByGraph.set(title, kept);
  return names.map((name) => kept.get(name));
}

// partGraph draws how the traffic divides among parts, such as channels or fields, with a legend.
function partGraph(title, seconds, view) {
  const ranked = rank(seconds);
  const top = ranked.slice(0, maxNamedParts);
  const rest = ranked.slice(maxNamedParts);
  const topColours = chooseColours(
    title,
    top.map(({ name }) => name),
  );
  const combine = (group) => seconds.map((_, t) => sum(group.map(({ values }) => values[t])));
  const restValues = combine(rest);
  const { peak, svg } = stack([...top.map(({ values }) => values), restValues], 0, [...topColours, restColour]);

  const entry = (key, className, ink, label, total) => {
    const mean = el("span", "n", `${bytes(total / seconds.length)}/s`);
    return keyed(key, el("li", className, el("span", `ink${ink}`, label), mean));
  };
  const legend = top.map(({ name, total }, i) => entry(name, "", topColours[i], name, total));
  if (rest.length > 0) {
    const opener = disclosure(`${rest.length} more`, view.isExpanded(title), () => view.toggleList(title));
    legend.push(entry("", "", restColour, opener, sum(restValues)));
  }
  if (view.isExpanded(title)) {
    legend.push(...rest.map(({ name, total }) => entry(name, "rest", restColour, name, total)));
  }
  const peakLabel = el("span", "", `peak ${bytes(peak)}`);
  const note = el("small", "faint", peakLabel, el("span", "", `mean of ${seconds.length} s`));
  return figure(title, bytes(combine(ranked).at(-1) ?? 0), svg, note, el("ul", "", ...legend));
}

// budgetGraphs returns the graphs of total traffic. A client has no budgets, and gets only one graph.
export function budgetGraphs({ seconds, budgets }) {
  const graph = (title, key, format) =>
    budgetGraph(
      title,
      (seconds ?? []).map((second) => second[key]),
      budgets?.[key] ?? 0,
      format,
    );
  if (!budgets) return [graph("Received", "bytes", bytes)];
  return [
    graph("To all clients", "bytes", bytes),
    graph("Busiest client", "clientBytes", bytes),
    graph("Heaviest entity", "entityBytes", bytes),
    graph("Snapshots", "snapshots", count),
    graph("Reliable events", "events", count),
  ];
}

// partGraphs returns the graphs that break the traffic down by channel, RPC and field.
export function partGraphs({ seconds, budgets }, view) {
  const graph = (title, key) =>
    partGraph(
      title,
      (seconds ?? []).map((second) => second[key]),
      view,
    );
  return [
    graph("By channel", "channels"),
    graph("By RPC", "rpcs"),
    graph("By field", "fields"),
    ...(budgets ? [graph("From clients", "received")] : []),
  ];
}
