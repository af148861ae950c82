// Loads the Go client, and runs the frame loop. The game and its netcode are all in Go.
import { Controls } from "./controls.js";
import { byId, setText } from "./dom.js";
import { Lobby } from "./lobby.js";
import { showMatch } from "./match.js";

// rooms is shared with the Go client, which calls rooms.stick. The client adds frame, join, leave, bank and list.
const rooms = {};
window.rooms = rooms;

async function start() {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("rooms.wasm"), go.importObject);
  go.run(instance);

  const lobby = new Lobby(rooms);
  const controls = new Controls(byId("field"), () => rooms.bank());
  rooms.stick = () => controls.read(rooms.scene?.Players?.find((player) => player.Mine));
  byId("bank").onclick = () => rooms.bank();
  byId("leave").onclick = () => rooms.leave();
  byId("cancel").onclick = () => rooms.leave();
  setText("notice", "");
  await lobby.resume();

  const update = () => {
    rooms.scene = JSON.parse(rooms.frame());
    remember(rooms.scene);
    show(rooms.scene);
  };
  const draw = () => {
    update();
    requestAnimationFrame(draw);
  };
  draw();
  lobby.keepListFresh();

  // A hidden tab gets no animation frames. Without this timer, its connection would time out.
  setInterval(() => {
    if (document.hidden) {
      update();
    }
  }, 500);
}

// remember keeps the player's seat and total where they survive a reload of this tab.
function remember(scene) {
  const mine = scene.Players?.find((player) => player.Mine);
  if (scene.State === "lobby") {
    sessionStorage.removeItem("seat");
  } else if (mine) {
    sessionStorage.setItem("seat", scene.Seat);
    sessionStorage.setItem("saved", mine.Saved);
  }
}

function show(scene) {
  const isWaiting = scene.State === "joining" || scene.State === "queued";
  const isInMatch = scene.State === "playing" || scene.State === "paused";
  byId("lobby").hidden = scene.State !== "lobby";
  byId("waiting").hidden = !isWaiting;
  byId("match").hidden = !isInMatch;

  const saved = sessionStorage.getItem("saved");
  byId("wallet").hidden = saved === null;
  setText("saved", saved ?? "");
  setText("progress", scene.State === "queued" ? `Waiting for a match, with ${scene.Queued} in the queue…` : "Joining…");
  if (scene.Notice) {
    setText("notice", scene.Notice);
  }
  if (isInMatch) {
    showMatch(scene);
  }
}

start().catch((error) => {
  console.error(error);
  setText("notice", "The game could not be loaded. Check that the server is running, and reload this page.");
});
