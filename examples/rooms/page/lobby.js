// The lobby: the ways to ask for a room, and the list of rooms.
import { byId, element, setText } from "./dom.js";

// refreshInterval is the pause between two requests for the list, in milliseconds.
const refreshInterval = 1500;

export class Lobby {
  #client;
  // #address is where the game's server was last known to be.
  #address = "";
  // #cursors has one entry for each page up to the one that is shown. Each entry asks for its page.
  #cursors = [""];
  // #shown is the list that is on the page, as JSON.
  #shown = "";

  constructor(client) {
    this.#client = client;
    byId("name").value = stored("name", () => `Player ${100 + Math.floor(Math.random() * 900)}`);
    byId("name").oninput = () => sessionStorage.setItem("name", byId("name").value);
    byId("quick").onclick = () => this.#join({ How: "quick" });
    byId("queue").onclick = () => this.#join({ How: "queue" });
    onSubmit("by-code", () => this.#join({ How: "code", Key: byId("code").value }));
    onSubmit("new-room", () => {
      const Settings = { Name: byId("room-name").value, Private: byId("private").checked, Metadata: { field: byId("ground").value } };
      this.#join({ How: "create", Settings });
    });
    byId("kind").onchange = () => this.#turnTo([""]);
    byId("previous").onclick = () => this.#turnTo(this.#cursors.slice(0, -1));
  }

  // resume follows a link to a room, or returns to the seat that this tab had before it was reloaded.
  async resume() {
    const code = new URLSearchParams(location.search).get("code");
    const seat = sessionStorage.getItem("seat");
    if (code) {
      history.replaceState(null, "", location.pathname); // A reload must not ask for a second seat.
      await this.#join({ How: "code", Key: code });
    } else if (seat) {
      await this.#join({ How: "rejoin", Key: seat });
    }
  }

  async keepListFresh() {
    if (!byId("lobby").hidden && !document.hidden) {
      await this.#refresh();
    }
    setTimeout(() => this.keepListFresh(), refreshInterval);
  }

  async #join(wish) {
    setText("notice", "");
    const player = { Player: byId("name").value.trim() || "Nameless", Device: stored("device", randomID) };
    this.#client.join(JSON.stringify({ Address: await this.#findServer(), Kind: byId("kind").value, ...player, ...wish }));
  }

  // #findServer asks for the address each time, because a deploy changes it.
  async #findServer() {
    try {
      this.#address = await (await fetch("join.json")).json();
    } catch (error) {
      console.warn(error); // The Go client tries the old address, and tells the player if that fails.
    }
    return this.#address;
  }

  #turnTo(cursors) {
    this.#cursors = cursors;
    this.#shown = "";
    byId("previous").disabled = true;
    byId("next").disabled = true;
    this.#refresh();
  }

  async #refresh() {
    const cursors = this.#cursors;
    const query = { Address: await this.#findServer(), Kind: byId("kind").value, After: cursors.at(-1) };
    const answer = await new Promise((resolve) => this.#client.list(JSON.stringify(query), resolve));
    // The player may have turned the page meanwhile. An unchanged list is left alone, so that a button keeps the focus.
    if (cursors !== this.#cursors || answer === this.#shown) {
      return;
    }
    this.#shown = answer;
    const { Rooms, Next, Problem } = JSON.parse(answer);
    byId("list").replaceChildren(...(Rooms ?? []).map((room) => this.#row(room)));
    setText("list-news", Problem || (Rooms?.length ? "" : "No rooms here. Quick play opens one."));
    setText("page", `Page ${cursors.length}`);
    byId("previous").disabled = cursors.length === 1;
    byId("next").disabled = !Next;
    byId("next").onclick = () => this.#turnTo([...cursors, Next]);
  }

  #row(room) {
    const taken = room.taken ?? 0;
    const join = element("button", "", "Join");
    join.disabled = room.locked || taken >= room.seats;
    join.onclick = () => this.#join({ How: "id", Key: room.id });
    const metadata = Object.entries(room.metadata ?? {}).map(([key, value]) => `${key}: ${value}`);
    const name = element("b", "name", room.name || "Quick match");
    return element("li", "", name, element("span", "tag", metadata.join(", ")), element("span", "seats", `${taken}/${room.seats}`), join);
  }
}

function onSubmit(id, submit) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
}

// stored returns a value that lasts as long as this tab, so that two tabs are two players.
function stored(key, make) {
  if (sessionStorage.getItem(key) === null) {
    sessionStorage.setItem(key, make());
  }
  return sessionStorage.getItem(key);
}

// randomID does not use crypto.randomUUID, which a page has only on HTTPS or on loopback.
function randomID() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
