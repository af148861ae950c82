// Builds the rows of the page's tables: peers, channels, refusals and faults.
import { cell, isolated, labelled, number, orNone, peerCells, row, wide } from "./cells.js";
import { button, bytes, count, disclosure, el } from "./dom.js";
import { keyed } from "./patch.js";

// Channel options that have their default value are shown faintly.
const defaultPolicy = ["ownership=server", "prediction=none", "priority=normal"];
const ownersShown = 5;
const serverID = "0";

function linkCells({ roundTrip, loss, rollbacks, cushion, down, up, wire }) {
  const ms = (time) => (time ? `${count(time)} ms` : "–");
  return [
    labelled("round trip", number(ms(roundTrip))),
    labelled("loss", number(`${(100 * loss).toFixed(1)}%`)),
    labelled("rollbacks", number(count(rollbacks))),
    labelled("cushion", number(ms(cushion), cushion < 0)),
    labelled("down", number(bytes(down))),
    labelled("up", number(bytes(up))),
    labelled("wire down", number(wire ? bytes(wire.down) : "–")),
    labelled("wire up", number(wire ? bytes(wire.up) : "–")),
    labelled("path", cell(wire?.path || "–")),
  ];
}

export function peerRows({ peers }) {
  const rows = (peers ?? []).map(({ id, name, where, link }) =>
    row(id, ...peerCells(id, name), cell(where), ...(link ? linkCells(link) : [wide(9, cell())])),
  );
  return orNone(rows, 12);
}

function ownersCell({ name, owners }, nameOf, view) {
  const list = `owners of ${name}`;
  const ranked = Object.entries(owners).sort((a, b) => b[1] - a[1]);
  const shown = view.isExpanded(list) ? ranked : ranked.slice(0, ownersShown);
  const node = cell(...shown.map(([id, n]) => keyed(id, el("span", "owner", nameOf(id), ` ×${count(n)}`))));
  if (ranked.length > ownersShown) {
    const label = view.isExpanded(list) ? "fewer" : `${count(ranked.length - ownersShown)} more`;
    node.append(disclosure(label, view.isExpanded(list), () => view.toggleList(list)));
  }
  return node;
}

// valueRows returns the rows for one page of a channel's values, with buttons for the previous and next pages.
// The channel has total entities, and the first skip of them are on earlier pages.
function valueRows({ name, values }, skip, total, nameOf, view) {
  const valueRow = (key, ...cells) => keyed(`${name} ${key}`, el("tr", "value", ...cells));
  const rows = (values ?? []).map(({ entity, owner, parent, text }) => {
    const heading = cell(`${entity} of `, nameOf(owner), parent ? `, child of ${parent}` : "");
    return valueRow(entity, heading, wide(3, cell(text)));
  });
  const end = skip + rows.length;
  if (skip > 0) {
    const earlier = button(`${count(skip)} earlier`, () => view.previousPage());
    rows.unshift(valueRow("earlier", wide(4, cell(earlier))));
  }
  if (end < total) {
    const more = button(`${count(total - end)} more`, () => {
      view.nextPage(end);
      document.getElementById(`channel-${name}`).scrollIntoView({ block: "nearest" });
    });
    rows.push(valueRow("more", wide(4, cell(more))));
  }
  return rows;
}

// channelRows returns a row for each channel, and rows for the values of the open channel. asked is the query
// that fetched the state, which says what channel is open and what page of values the state holds.
export function channelRows({ peers, channels }, asked, view) {
  const names = new Map(peers?.map(({ id, name }) => [id, name]));
  const nameOf = (id) => isolated(id === serverID ? "the server" : names.get(id) || `peer ${id}`);
  const rows = (channels ?? []).flatMap((channel) => {
    const { name, policy, owners } = channel;
    const isOpen = name === asked.channel;
    const total = Object.values(owners).reduce((sum, n) => sum + n, 0);
    const opener = disclosure(name, isOpen, () => view.toggleChannel(name));
    opener.id = `channel-${name}`;
    const tags = policy.map((word) => el("span", defaultPolicy.includes(word) ? "tag usual" : "tag", word));
    const summary = row(
      name,
      cell(policy[0] === "command" ? name : opener),
      el("td", "policy", ...tags),
      labelled("entities", number(count(total))),
      ownersCell(channel, nameOf, view),
    );
    return isOpen ? [summary, ...valueRows(channel, asked.skip, total, nameOf, view)] : [summary];
  });
  return orNone(rows, 4);
}

export function countRows(counts) {
  const rows = Object.entries(counts ?? {}).map(([what, n]) => row(what, cell(what), number(count(n))));
  return orNone(rows, 2);
}
