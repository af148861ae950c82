// Shows a match: its clock, its scores, its code and its field.
import { byId, element, setText } from "./dom.js";
import { colourOf, drawField } from "./field.js";

export function showMatch(scene) {
  const players = scene.Players ?? [];
  setText("title", scene.Room.name || "Quick match");
  setText("clock", clockText(scene));
  setText("room-code", scene.Room.code);
  setText("carried", players.find((player) => player.Mine)?.Carried ?? 0);
  byId("link").search = new URLSearchParams({ code: scene.Room.code });
  showScores(players.toSorted((a, b) => b.Score - a.Score));
  drawField(byId("field"), scene);
}

function clockText(scene) {
  if (scene.State === "paused") {
    return "Reconnecting…";
  }
  return scene.Over ? "Time is up" : `${Math.floor(scene.Seconds / 60)}:${String(scene.Seconds % 60).padStart(2, "0")}`;
}

function showScores(players) {
  const scores = byId("scores");
  const summary = JSON.stringify(players.map((player) => [player.Peer, player.Name, player.Away, player.Score]));
  if (scores.dataset.summary !== summary) {
    scores.dataset.summary = summary;
    scores.replaceChildren(...players.map(scoreLine));
  }
}

function scoreLine(player) {
  const dot = element("span", "dot");
  dot.style.background = colourOf(player);
  const state = element("span", "tag", player.Away ? "away" : "");
  return element("li", "", dot, element("span", "name", player.Name), state, element("b", "", player.Score));
}
