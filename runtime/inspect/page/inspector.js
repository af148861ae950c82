// The page's entry point. It fetches the game's state once a second, and draws that state.
import { count, el } from "./dom.js";
import { budgetGraphs, partGraphs } from "./graphs.js";
import { byID, fill, setText } from "./patch.js";
import { Poll } from "./poll.js";
import { correctionRows, reportedCorrectionRows, unpredictedRows } from "./prediction.js";
import { channelRows, countRows, peerRows } from "./tables.js";
import { View } from "./view.js";

const view = new View(draw, () => poll.refresh());
const poll = new Poll("state.json", () => ({ channel: view.channel, skip: view.skip }), draw);

// fillOrHide fills the body of a table, and hides the table's section while the body has no rows.
function fillOrHide(id, rows) {
  fill(id, rows);
  byID(id).closest("section").hidden = !byID(id).hasChildNodes();
}

function transportTag({ Name, Tier, Note }) {
  return Object.assign(el("span", "tag", `${Name}: ${Tier}`), { title: Note });
}

function draw() {
  const { state, query } = poll.latest;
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

await poll.run();
