// The entry point of the list of rooms. It fetches one page of the list once a second, and draws that page. The server
// searches and sorts, so the browser's work does not grow with the number of rooms.
import { count, el } from "./dom.js";
import { byID, fill, setText } from "./patch.js";
import { Poll } from "./poll.js";
import { kindHeadings, kindRows, processRows, roomRows, saveRows } from "./rows.js";
import { countRows } from "./tables.js";

// skip counts the rooms that are on earlier pages.
let skip = 0;
const poll = new Poll("rooms.json", () => ({ search: byID("search").value, sort: byID("sort").value, skip }), draw);

function alerts({ draining, isolated }) {
  const texts = [draining && "draining", isolated && "out of touch with its cluster"];
  return texts.filter(Boolean).map((text) => el("span", "tag bad", text));
}

function rangeText({ rooms, skip, matches, total }) {
  const shown = rooms.length ? `${count(skip + 1)}–${count(skip + rooms.length)} of ${count(matches)}` : "0";
  return matches === total ? shown : `${shown} found among ${count(total)}`;
}

function draw() {
  const { state } = poll.latest;
  const { process, rooms } = state;
  // The server gives its last page in place of a page whose rooms have all gone.
  skip = state.skip;
  setText("summary", `process ${process.id}`);
  fill("alerts", alerts(process));
  fill("process", processRows(process));
  fill("saves", saveRows(process));
  fill("refusals", countRows(process.refusals));
  fill("kinds", kindRows(process));
  fill("rooms", roomRows(rooms));
  setText("range", rangeText(state));
  byID("previous").disabled = skip === 0;
  byID("next").disabled = skip + rooms.length >= state.matches;
}

function showFrom(start) {
  skip = Math.max(start, 0);
  // Clear the selection, because a redraw would keep selected rows on the page. A text box's selection is its caret.
  if (document.activeElement !== byID("search")) getSelection().removeAllRanges();
  poll.refresh();
}

fill("kind-headings", kindHeadings());
byID("search").oninput = () => showFrom(0);
byID("sort").onchange = () => showFrom(0);
byID("previous").onclick = () => showFrom(skip - poll.latest.state.pageSize);
byID("next").onclick = () => showFrom(skip + poll.latest.state.pageSize);
await poll.run();
