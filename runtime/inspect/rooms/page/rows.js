// Builds the rows of the list's tables: the process, its saves, its kinds and its rooms.
import { cell, isolated, labelled, number, orNone, row } from "./cells.js";
import { bytes, count, el } from "./dom.js";

// crowdedShare is the share of the workers' time above which ticks start to run late.
const crowdedShare = 0.8;

// kindColumns describes the figures of a kind. A figure that counts faults stands out unless it is zero.
const kindColumns = [
  { label: "rooms", field: "Rooms" },
  { label: "players", field: "Players" },
  { label: "reserved", field: "Reserved" },
  { label: "queued", field: "Queued" },
  { label: "created", field: "Created" },
  { label: "failed", field: "Failed", isFault: true },
  { label: "overruns", field: "Overruns", isFault: true },
  { label: "moved in", field: "MovedIn" },
  { label: "moved out", field: "MovedOut" },
  { label: "failed moves", field: "FailedMoves", isFault: true },
  { label: "ticks", field: "Ticks" },
  { label: "missed ticks", field: "MissedTicks", isFault: true },
  { label: "sent", field: "BytesSent", format: bytes },
  { label: "received", field: "BytesReceived", format: bytes },
];

const figure = (label, node) => row(label, cell(label), node);
const faults = (n) => number(count(n), n > 0);
const share = (part) => number(part === null ? "–" : `${(100 * part).toFixed(2)}%`, part > crowdedShare);

export function processRows({ processes, workers, busyShare, waiting }) {
  return [
    figure("processes in the cluster", number(count(processes))),
    figure("workers", number(count(workers))),
    figure("workers' busy share", share(busyShare)),
    figure("requests being answered", number(count(waiting))),
  ];
}

export function saveRows({ openClaims, saves, failedSaves }) {
  return [
    figure("players whose data is held", number(count(openClaims))),
    figure("saves", number(count(saves))),
    figure("failed saves", faults(failedSaves)),
  ];
}

export function kindHeadings() {
  return [el("th", "", "kind"), ...kindColumns.map(({ label }) => el("th", "n", label))];
}

export function kindRows({ kinds }) {
  return kinds.map((kind) => {
    const cells = kindColumns.map(({ label, field, isFault, format = count }) =>
      labelled(label, number(format(kind[field]), isFault && kind[field] > 0)),
    );
    return row(kind.Kind, el("td", "field", kind.Kind), ...cells);
  });
}

function metadataCell({ metadata }) {
  const entries = Object.entries(metadata ?? {});
  return cell(...entries.map(([key, value]) => el("span", "entry", isolated(key), "=", isolated(value))));
}

function stateCell(room) {
  return cell(...["starting", "private", "locked"].filter((state) => room[state]).map((state) => el("span", "tag", state)));
}

export function roomRows(rooms) {
  const rows = rooms.map((room) => {
    const link = Object.assign(el("a", "", room.id), { href: `rooms/${encodeURIComponent(room.id)}/` });
    return row(
      room.id,
      el("td", "id", link),
      labelled("code", el("td", "id", room.code ?? "")),
      labelled("kind", el("td", "kind", room.kind)),
      room.name ? el("td", "name", isolated(room.name)) : el("td", "faint", "unnamed"),
      metadataCell(room),
      stateCell(room),
      labelled("seats", number(`${room.taken} of ${room.seats}`)),
      labelled("busy", share(room.busyShare)),
      labelled("in ticks", number(`${room.busySeconds.toFixed(2)} s`)),
      labelled("overruns", faults(room.overruns)),
      labelled("moves", number(count(room.moves))),
    );
  });
  return orNone(rows, 11);
}
