// Everything on the page but the canvas. What players wrote only ever goes in as text.
const byId = (id) => document.getElementById(id);
const teamNames = ["Ember", "Frost"];
const logLines = 60;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function setText(id, text) {
  if (byId(id).textContent !== String(text)) byId(id).textContent = text;
}

export class Panel {
  constructor(arena, level, connect) {
    this.level = level;
    this.counted = { at: performance.now(), Sent: 0, Received: 0 };
    setText("goal", `first to ${level.KillsToWin}`);

    const worsen = () => {
      setText("lag-shown", `${byId("lag").value} ms`);
      setText("loss-shown", `${byId("loss").value}%`);
      arena.worsen(byId("lag").valueAsNumber, byId("loss").valueAsNumber);
    };
    byId("lag").oninput = byId("loss").oninput = worsen;
    worsen();

    byId("rejoin").onclick = () => connect().catch(() => this.notice("The server is not answering."));
    byId("name").onchange = ({ target }) => target.value.trim() && this.notice(arena.rename(target.value));
    addEventListener("keydown", ({ key, target, isComposing }) => {
      const chat = byId("chat");
      if (isComposing || (key !== "Enter" && key !== "Escape")) return;
      if (key === "Enter" && target === chat && chat.value.trim()) {
        const problem = arena.say(chat.value);
        if (problem) return this.notice(problem);
        chat.value = "";
      }
      if (target.matches("#chat, #name")) target.blur();
      else if (key === "Enter" && !target.matches("button")) chat.focus();
    });
  }

  get showsGhosts() {
    return byId("ghost").checked;
  }

  show(scene) {
    scene.Kills.forEach((kills, team) => setText(`kills${team}`, kills));
    setText("news", this.news(scene));
    setText("transport", scene.Transport);
    byId("rejoin").hidden = scene.State !== "disconnected";
    this.showBoard(scene.Ships);
    this.showFigures(scene);

    const name = (id) => {
      const ship = scene.Ships.find((other) => other.ID === id);
      return ship ? element("bdi", `team${ship.Team}`, ship.Name) : "Someone";
    };
    for (const event of scene.Events ?? []) {
      if (event.Kind === "chat") this.log("chat", name(event.By), ": ", event.Text);
      if (event.Kind === "kill") this.log("kill", name(event.By), " wrecked ", name(event.On));
      if (event.Kind === "notice") this.notice(event.Text);
    }
  }

  news(scene) {
    const winner = scene.Kills.findIndex((kills) => kills >= this.level.KillsToWin);
    if (scene.State === "disconnected") return `Disconnected: ${scene.Problem}`;
    if (scene.State !== "connected") return "Joining…";
    if (winner >= 0) return `${teamNames[winner]} wins the round`;
    return scene.Ships.some((ship) => ship.Mine && ship.Wrecked) ? "Wrecked! A new ship is on its way" : "";
  }

  showBoard(ships) {
    const rows = ships.map(({ Name, Team, Kills, Deaths, Mine }) => ({ Name, Team, Kills, Deaths, Mine }));
    rows.sort((a, b) => a.Team - b.Team || b.Kills - a.Kills);
    if (this.board === JSON.stringify(rows)) return;
    this.board = JSON.stringify(rows);
    byId("board").replaceChildren(...rows.map((row) =>
      element("tr", row.Mine ? "mine" : "", element("td", `team${row.Team}`, row.Name), element("td", "", row.Kills), element("td", "", row.Deaths))));
  }

  showFigures(scene) {
    const now = performance.now();
    const seconds = (now - this.counted.at) / 1000;
    if (seconds < 1) return;
    const rate = (key) => `${Math.round(Math.max(scene[key] - this.counted[key], 0) / seconds)} B/s`;
    setText("down", rate("Received"));
    setText("up", rate("Sent"));
    setText("rollbacks", scene.Rollbacks);
    setText("ahead", `${scene.TicksAhead} ticks`);
    this.counted = { at: now, Sent: scene.Sent, Received: scene.Received };
  }

  notice(text) {
    if (text) this.log("notice", text);
  }

  log(kind, ...parts) {
    const log = byId("log");
    log.append(element("li", kind, ...parts));
    if (log.children.length > logLines) log.firstChild.remove();
    log.scrollTop = log.scrollHeight;
  }
}
