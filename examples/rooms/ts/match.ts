// Shows the match: the field, the clock and the scores.

import { byId, element, setText } from "./dom.ts";
import { CoinChannel, PurseChannel, type RoomClient, RoundChannel, RunnerChannel } from "./net/index.ts";
import { height, width } from "./step.ts";

const runnerColours = ["#c792ff", "#4cc9ff", "#ff7a6b", "#8dea7b"];
const canvas = byId<HTMLCanvasElement>("field");
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
/** The width of one metre on the canvas. */
const square = canvas.width / width;

/** The scores as they are shown, in JSON. The list is rebuilt only when they change. */
let shownScores = "";

export function showMatch(client: RoomClient): void {
  const { world, room } = client;
  const round = RoundChannel.get(world.root);
  const seconds = Math.ceil((round?.ticksLeft ?? 0) * world.delta);
  setText("title", client.playing ? room?.name || "Quick play" : "Connecting…");
  setText("clock", round?.over ? "Time!" : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
  setText("room-code", room?.code ?? "");
  setText("carried", String(PurseChannel.get(PurseChannel.ownedBy(world))?.carried ?? 0));
  showScores(client);
  drawField(client);
}

function showScores({ world, roster }: RoomClient): void {
  const scores = roster.members.map(({ peer, name }) => {
    return { name, score: PurseChannel.get(PurseChannel.ownedBy(world, peer))?.score ?? 0 };
  });
  const text = JSON.stringify(scores);
  if (text === shownScores) return;
  shownScores = text;
  const rows = scores.map(({ name, score }) => element("li", "", element("span", "name", name), String(score)));
  byId("scores").replaceChildren(...rows);
}

function drawField({ world, roster }: RoomClient): void {
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      pen.fillStyle = (row + column) % 2 ? "#286946" : "#24603f";
      pen.fillRect(column * square, row * square, square, square);
    }
  }
  for (const [entity] of CoinChannel.all(world)) {
    const coin = CoinChannel.view(entity);
    if (coin) drawDisc(coin.column + 0.5, coin.row + 0.5, 0.24, "#ffd24a", "#c8901a");
  }

  pen.font = "600 22px system-ui, sans-serif";
  pen.textAlign = "center";
  for (const { peer, name, away } of roster.members) {
    // The view predicts the player's own runner, and interpolates the others.
    const runner = RunnerChannel.view(RunnerChannel.ownedBy(world, peer));
    if (runner === undefined) continue;
    const colour = runnerColours[peer % runnerColours.length];
    pen.globalAlpha = away ? 0.4 : 1;
    drawDisc(runner.x, runner.y, 0.4, colour, peer === world.local ? "#fff" : "#0b0f1d");
    pen.fillStyle = "#fff";
    pen.fillText(name, runner.x * square, (runner.y + (runner.y < 1 ? 0.75 : -0.55)) * square);
  }
  pen.globalAlpha = 1;
}

function drawDisc(x: number, y: number, radius: number, fill: string, edge: string): void {
  pen.beginPath();
  pen.arc(x * square, y * square, radius * square, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  pen.strokeStyle = edge;
  pen.lineWidth = 5;
  pen.fill();
  pen.stroke();
}
