// Loads the Go client, and runs the frame loop. The game and its netcode are all in Go.
import { listenToControls } from "./controls.js";
import { drawScene } from "./draw.js";

const byId = (id) => document.getElementById(id);

// football is shared with the Go client, which adds the sizes as JSON, and the functions frame and worsen.
const football = {
  controls: listenToControls(),
  socketURL: new URL("play", location).href.replace(/^http/, "ws"),
};
window.football = football;

// show changes an element's text only if the text is new, so that a screen reader does not repeat it.
function show(id, text) {
  if (byId(id).textContent !== String(text)) {
    byId(id).textContent = text;
  }
}

function update() {
  const scene = JSON.parse(football.frame());
  football.scene = scene;
  show("news", scene.News);
  show("orange", scene.Goals[0]);
  show("blue", scene.Goals[1]);
  show("stats", `${scene.RoundTripMillis} ms round trip\n${scene.Rollbacks} rollbacks`);
}

function applySliders() {
  football.worsen(byId("lag").valueAsNumber, byId("loss").valueAsNumber);
  show("lag-shown", `${byId("lag").value} ms`);
  show("loss-shown", `${byId("loss").value}%`);
}

async function start() {
  const settings = await fetch("settings.json");
  Object.assign(football, await settings.json());
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("built/football.wasm"), go.importObject);
  go.run(instance);

  applySliders();
  for (const slider of document.querySelectorAll("input")) {
    slider.addEventListener("input", applySliders);
    // A slider that kept the focus after a drag would take the arrow keys from the car.
    slider.addEventListener("pointerup", () => slider.blur());
  }

  const sizes = JSON.parse(football.sizes);
  const frame = () => {
    update();
    drawScene(byId("pitch"), sizes, football.scene);
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);

  // A hidden tab gets no animation frames. Without this timer, its connection would time out.
  setInterval(() => {
    if (document.hidden) {
      update();
    }
  }, 500);
}

start().catch((error) => {
  console.error(error);
  show("news", "The game could not be loaded. Check that the server is running, and reload.");
});
