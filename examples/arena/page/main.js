// Loads the Go client, and runs the frame loop. The game and its netcode are all in Go.
import { watchControls } from "./controls.js";
import { Floor } from "./floor.js";
import { Panel } from "./panel.js";

// The Go client adds its own functions to this.
const arena = (window.arena = {});

async function start() {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("arena.wasm"), go.importObject);
  go.run(instance);

  const level = JSON.parse(arena.level);
  const floor = new Floor(document.getElementById("floor"), level);
  const panel = new Panel(arena, level, connect);
  arena.controls = watchControls(floor);

  const update = () => {
    arena.scene = JSON.parse(arena.frame());
    panel.show(arena.scene);
  };
  const draw = (now) => {
    update();
    floor.draw(arena.scene, now / 1000, panel.showsGhosts);
    requestAnimationFrame(draw);
  };
  await connect();
  requestAnimationFrame(draw);
  // A hidden tab gets no frames, and would time out.
  setInterval(() => document.hidden && update(), 500);
}

async function connect() {
  const socketOnly = new URLSearchParams(location.search).get("transport") === "websocket";
  const address = socketOnly ? "" : await (await fetch("join.json")).json();
  arena.connect(address, new URL("play", location).href.replace(/^http/, "ws"));
}

start().catch((error) => {
  document.getElementById("news").textContent = `The game could not start: ${error.message}`;
});
