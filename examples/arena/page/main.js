// Loads the Go client, and runs the frame loop. The game and its netcode are all in Go.
import { Controls } from "./controls.js";
import { byId } from "./dom.js";
import { Floor } from "./floor.js";
import { Panel } from "./panel.js";
import { offerTouchControls } from "./touch.js";

// arena is shared with the Go client, which calls arena.controls. The client adds the level as JSON,
// and the functions frame, connect, say, rename and worsen.
const arena = {};
window.arena = arena;

async function start() {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("arena.wasm"), go.importObject);
  go.run(instance);

  const level = JSON.parse(arena.level);
  const floor = new Floor(byId("floor"), byId("stage"), level);
  const panel = new Panel(arena, level, connect);
  const controls = new Controls(floor);
  arena.controls = () => controls.read();

  const update = () => {
    arena.scene = JSON.parse(arena.frame());
    panel.show(arena.scene);
  };
  const draw = (now) => {
    update();
    floor.draw(arena.scene, now / 1000, panel.showsServerPositions);
    requestAnimationFrame(draw);
  };
  await connect();
  requestAnimationFrame(draw);

  // A hidden tab gets no animation frames. Without this timer, its connection would time out.
  setInterval(() => {
    if (document.hidden) {
      update();
    }
  }, 500);
}

// connect joins the game. It tries WebTransport first, unless the page's URL has ?transport=websocket.
async function connect() {
  const socketOnly = new URLSearchParams(location.search).get("transport") === "websocket";
  let joinAddress = "";
  if (!socketOnly) {
    const response = await fetch("join.json");
    joinAddress = await response.json();
  }
  const socketURL = new URL("play", location).href.replace(/^http/, "ws");
  arena.connect(joinAddress, socketURL);
}

offerTouchControls();
start().catch((error) => {
  console.error(error);
  byId("news").textContent = "The game could not be loaded. Check that the server is running, and reload this page.";
});
