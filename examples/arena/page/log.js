// The log of chat, kills and notices.
import { byId, element } from "./dom.js";

const maxLines = 60;
const tickerMillis = 6000;

export class Log {
  // showEvents adds a line for each of a scene's events that is worth one.
  showEvents(scene) {
    for (const event of scene.Events ?? []) {
      switch (event.Kind) {
        case "chat":
          this.add("chat", nameOf(scene, event.By), ": ", event.Text);
          break;
        case "kill":
          this.add("kill", nameOf(scene, event.By), " wrecked ", nameOf(scene, event.On));
          break;
        case "notice":
          this.notice(event.Text);
          break;
      }
    }
  }

  notice(text) {
    if (text) {
      this.add("notice", text);
    }
  }

  // add appends a line. The kind becomes the line's CSS class, and each part is a string or an element.
  add(kind, ...parts) {
    const log = byId("log");
    const line = element("li", kind, ...parts);
    log.append(line);
    if (log.children.length > maxLines) {
      log.firstChild.remove();
    }
    if (kind !== "kill") {
      this.showOnTicker(line);
    }
  }

  // showOnTicker shows a line over the floor for a moment, so that the player sees it even with the panel closed.
  showOnTicker(line) {
    byId("ticker").replaceChildren(...line.cloneNode(true).childNodes);
    clearTimeout(this.tickerTimer);
    this.tickerTimer = setTimeout(() => byId("ticker").replaceChildren(), tickerMillis);
  }
}

// nameOf returns a ship's name in its team's colour. The bdi element keeps a right-to-left name from reordering a line.
function nameOf(scene, shipID) {
  const ship = scene.Ships.find((candidate) => candidate.ID === shipID);
  return ship ? element("bdi", `team${ship.Team}`, ship.Name) : "Someone";
}
