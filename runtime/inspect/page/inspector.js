// The page's entry point. It fetches the game's state once a second, and draws that state.
import { count, el } from "./dom.js";
import { budgetGraphs, partGraphs } from "./graphs.js";
import { patch } from "./patch.js";
import { correctionRows, reportedCorrectionRows, unpredictedRows } from "./prediction.js";
import { channelRows, countRows, peerRows } from "./tables.js";
import { View } from "./view.js";

const view = new View(draw, refresh);
// latest holds the newest state, together with the query that fetched it.
let latest;
// requestCount numbers the requests, so that a response is dropped if a newer request has been made.
let requestCount = 0;

const byID = (id) => document.getElementById(id);
const fill = (id, nodes) => patch(byID(id), nodes);
const setText = (id, text) => fill(id, [new Text(text)]);

// fillOrHide fills the body of a table, and hides the table's section while the body has no rows.
function fillOrHide(id, rows) {
  fill(id, rows);
  byID(id).closest("section").hidden = !byID(id).hasChildNodes();
}

function transportTag({ Name, Tier, Note }) {
  return Object.assign(el("span", "tag", `${Name}: ${Tier}`), { title: Note });
}

function draw() {
  const { state, query } = latest;
  setText("role", state.role);
  setText("protocol", state.protocol);
  setText("tick", `tick ${count(state.tick)} at ${state.tickRate} a second`);
  fill("transports", (state.transports ?? []).map(transportTag));
  fill("budgets", budgetGraphs(state));
  fill("parts", partGraphs(state, view));
  fill("peers", peerRows(state));
  fillOrHide("corrections", correctionRows(state));
  fillOrHide("reported-corrections", reportedCorrectionRows(state));
  fillOrHide("unpredicted", unpredictedRows(state));
  fill("channels", channelRows(state, query, view));
  fill("refusals", countRows(state.refusals));
  fill("faults", countRows(state.faults));
}

// fetchState returns an object with either the game's state or an error message for the user.
async function fetchState(query) {
  try {
    const response = await fetch(`state.json?${new URLSearchParams(query)}`);
    return response.ok ? { state: await response.json() } : { error: await response.text() };
  } catch {
    return { error: "The game does not answer. This page will carry on when it is back." };
  }
}

// refresh fetches the game's state and draws it. The response is dropped if isUnwanted returns true when it arrives.
async function refresh(isUnwanted = () => false) {
  const request = ++requestCount;
  const query = { channel: view.channel, skip: view.skip };
  const { state, error } = await fetchState(query);
  if (request !== requestCount || isUnwanted()) return;
  setText("trouble", error ?? "");
  byID("trouble").hidden = !error;
  if (state) {
    latest = { state, query };
    draw();
  }
}

// Redrawing also pauses while a button is held down. Otherwise a row that appeared or disappeared during a click
// would move the button from under the pointer.
const isPaused = () => byID("pause").checked || document.querySelector("button:active") !== null;

for (;;) {
  if (!document.hidden && !isPaused()) await refresh(isPaused);
  await new Promise((wake) => setTimeout(wake, 1000));
}
