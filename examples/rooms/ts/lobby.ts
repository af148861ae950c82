import { byId, element, setText } from "./dom.ts";
import { listRooms, quickPlay, type RoomInfo, type RoomRequest, roomByCode, roomById } from "./net/index.ts";

/** The kind of room that this page plays. */
const kind = "scramble";
/** The time between two requests for the list. */
const refreshInterval = 2000;

/** Calls `join` whenever the player picks a room, and keeps the list of rooms fresh while the lobby is shown. */
export async function runLobby(address: string, join: (request: RoomRequest) => void): Promise<void> {
  byId("quick").onclick = () => join(quickPlay(kind));
  byId("by-code").onsubmit = (event) => {
    event.preventDefault();
    join(roomByCode(byId<HTMLInputElement>("code").value));
  };

  const rowOf = (room: RoomInfo): HTMLElement => {
    const button = element("button", "", "Join");
    button.toggleAttribute("disabled", room.locked || room.taken >= room.seats);
    button.onclick = () => join(roomById(room.id));
    const name = element("span", "name", room.name || "Quick play");
    return element("li", "", name, element("span", "tag", `${room.taken}/${room.seats}`), button);
  };
  for (;;) {
    if (!byId("lobby").hidden) {
      const page = await listRooms(address, { kind, limit: 6 }).catch(() => undefined);
      byId("list").replaceChildren(...(page?.rooms ?? []).map(rowOf));
      setText("list-news", page?.rooms.length ? "" : page ? "No rooms are open." : "The server is not answering.");
    }
    await new Promise((resolve) => setTimeout(resolve, refreshInterval));
  }
}
