// This page plays the rooms example with no WebAssembly. README.md says how to run it.

import { input } from "./controls.ts";
import { byId, setText } from "./dom.ts";
import { runLobby } from "./lobby.ts";
import { showMatch } from "./match.ts";
import {
  BankRPC,
  joinRoom,
  Protocol,
  type Refusal,
  type RoomClient,
  type RoomRequest,
  RunnerChannel,
  rejoin,
} from "./net/index.ts";
import { step } from "./step.ts";

const address: string = await (await fetch("../join.json")).json();
/** The player's client. It is undefined while the player is in the lobby. */
let client: RoomClient | undefined;

function join(request: RoomRequest): void {
  leave();
  // The server keeps the player's total under this random ID.
  const credential = sessionStorage.getItem("device") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  sessionStorage.setItem("device", credential);
  const playerName = byId<HTMLInputElement>("name").value;
  client = joinRoom(Protocol, address, request, { playerName, credential, input, step });
}

function leave(notice = ""): void {
  client?.close();
  client = undefined;
  sessionStorage.removeItem("seat");
  setText("notice", notice);
}

function bank(): void {
  if (!client?.playing) return;
  BankRPC.call(client.world, {}).then(
    ({ total }) => setText("notice", `Saved coins: ${total}`),
    (refusal: Refusal) => {
      // A server that the room has left sends no reply, but the coins have gone with the room.
      if (refusal.code !== "ROOM_MOVED") setText("notice", refusal.reason);
    },
  );
}

/** Runs on each frame. A hidden tab gets no frames, and the client then keeps its connection alive by itself. */
function frame(): void {
  requestAnimationFrame(frame);
  client?.update(performance.now());
  if (client?.error) leave(client.error.reason || client.error.code);
  byId("lobby").hidden = client !== undefined;
  byId("match").hidden = client === undefined;
  if (client) showMatch(client);
}

byId("leave").onclick = () => leave();
byId("bank").onclick = bank;
addEventListener("pagehide", () => sessionStorage.setItem("seat", client?.seat ?? ""));
const savedSeat = sessionStorage.getItem("seat");
if (savedSeat) join(rejoin(savedSeat));
frame();
void runLobby(address, join);

// The browser's console and the tests can look at the game through this object.
Object.assign(window, { game: { client: () => client, RunnerChannel } });
