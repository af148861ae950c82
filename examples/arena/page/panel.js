// Runs everything on the page that is outside the canvas: the score, the banner and the side panel.
import { byId, element, setText } from "./dom.js";
import { Log } from "./log.js";

const teamNames = ["Ember", "Frost"];

export class Panel {
  log = new Log();
  // lastSample holds the byte counts from the last time that the network figures were shown.
  lastSample = { at: performance.now(), sent: 0, received: 0 };
  // boardJSON is the scoreboard's rows as they are shown, so that the table is rebuilt only when they change.
  boardJSON = "";
  // rejoinProblem says why the last attempt to join again failed. It is empty if that attempt did not fail.
  rejoinProblem = "";

  // The object arena has the Go client's functions, and the function connect joins the game.
  constructor(arena, level, connect) {
    this.arena = arena;
    this.level = level;
    setText("goal", `first to ${level.KillsToWin}`);
    watchSliders(arena);
    watchName(arena);
    byId("rejoin").onclick = () => this.rejoin(connect);
    byId("menu").onclick = () => showMenu(!isMenuOpen());
    addEventListener("keydown", (event) => this.handleKey(event));
  }

  get showsServerPositions() {
    return byId("server-positions").checked;
  }

  handleKey({ key, target, isComposing }) {
    if (isComposing) {
      return; // The key belongs to an input method, such as one for typing Japanese.
    }
    if (key === "Escape") {
      showMenu(false);
      target.blur();
    } else if (key === "Enter") {
      this.handleEnter(target);
    }
  }

  // handleEnter finishes typing in a text box. If neither a text box nor a button has the focus, it starts a chat line.
  handleEnter(target) {
    const chat = byId("chat");
    if (target === chat) {
      this.sendChat(chat);
    } else if (target.matches("input[type=text]")) {
      target.blur();
    } else if (!target.matches("button")) {
      showMenu(true);
      chat.focus();
    }
  }

  // sendChat sends the line in the chat box and returns to the game. A line that cannot be sent stays in the box.
  sendChat(box) {
    if (box.value.trim()) {
      const problem = this.arena.say(box.value);
      if (problem) {
        this.log.notice(problem);
        return;
      }
      box.value = "";
    }
    showMenu(false);
    box.blur();
  }

  async rejoin(connect) {
    byId("rejoin").disabled = true;
    this.rejoinProblem = "";
    try {
      await connect();
    } catch {
      this.rejoinProblem = "The server is not answering.";
    }
    byId("rejoin").disabled = false;
  }

  // show brings the page up to date with a frame's scene.
  show(scene) {
    for (const [team, kills] of scene.Kills.entries()) {
      setText(`kills${team}`, kills);
    }
    setText("news", this.bannerText(scene));
    setText("transport", scene.Transport);
    byId("rejoin").hidden = scene.State !== "disconnected";
    this.showBoard(scene.Ships);
    this.showNetworkFigures(scene);
    this.log.showEvents(scene);
  }

  bannerText(scene) {
    if (scene.State === "disconnected") {
      return this.rejoinProblem || scene.Problem;
    }
    if (scene.State !== "connected") {
      return "Joining…";
    }
    const winner = scene.Kills.findIndex((kills) => kills >= this.level.KillsToWin);
    if (winner >= 0) {
      return `${teamNames[winner]} wins the round`;
    }
    const isWrecked = scene.Ships.some((ship) => ship.Mine && ship.Wrecked);
    return isWrecked ? "Wrecked! A new ship is on its way" : "";
  }

  showBoard(ships) {
    const pilots = ships.map(({ Name, Team, Kills, Deaths, Mine }) => ({ Name, Team, Kills, Deaths, Mine }));
    pilots.sort((a, b) => a.Team - b.Team || b.Kills - a.Kills);
    const json = JSON.stringify(pilots);
    if (json !== this.boardJSON) {
      this.boardJSON = json;
      byId("board").replaceChildren(...pilots.map(boardRow));
    }
  }

  // showNetworkFigures updates the figures under the sliders, once a second.
  showNetworkFigures(scene) {
    const now = performance.now();
    const seconds = (now - this.lastSample.at) / 1000;
    if (seconds < 1) {
      return;
    }
    setText("down", formatRate(scene.Received - this.lastSample.received, seconds));
    setText("up", formatRate(scene.Sent - this.lastSample.sent, seconds));
    setText("rollbacks", scene.Rollbacks);
    setText("ahead", `${scene.TicksAhead} ticks`);
    this.lastSample = { at: now, sent: scene.Sent, received: scene.Received };
  }
}

function boardRow(pilot) {
  const name = element("td", `team${pilot.Team}`, pilot.Name);
  const kills = element("td", "", pilot.Kills);
  const deaths = element("td", "", pilot.Deaths);
  return element("tr", pilot.Mine ? "mine" : "", name, kills, deaths);
}

// formatRate shows a negative number of bytes as zero, in case the client's counts have started again.
function formatRate(bytes, seconds) {
  return `${Math.round(Math.max(bytes, 0) / seconds)} B/s`;
}

function isMenuOpen() {
  return byId("menu").getAttribute("aria-expanded") === "true";
}

// showMenu opens or closes the panel, on a screen that is too small to have the panel beside the floor.
function showMenu(isOpen) {
  byId("menu").setAttribute("aria-expanded", isOpen);
  setText("menu", isOpen ? "Close" : "Menu");
}

// watchSliders passes the added lag and loss to the Go client, now and whenever a slider moves.
function watchSliders(arena) {
  const lag = byId("lag");
  const loss = byId("loss");
  const apply = () => {
    setText("lag-shown", `${lag.value} ms`);
    setText("loss-shown", `${loss.value}%`);
    arena.worsen(lag.valueAsNumber, loss.valueAsNumber);
  };
  lag.oninput = apply;
  loss.oninput = apply;
  apply();
}

// watchName gives the ship the name in the name box. The name is kept in the tab's history, so it outlasts a reload.
function watchName(arena) {
  const box = byId("name");
  let name = history.state?.name ?? "";
  const apply = () => {
    // A ship must have a name, so a box that has been emptied gets the previous name back.
    name = box.value.trim() || name;
    box.value = name;
    history.replaceState({ name }, "");
    arena.rename(name);
  };
  box.onchange = apply;
  apply(); // The player may have typed a name while the game was loading.
}
