// Draws a scene on the canvas, in metres.
import { Effects } from "./effects.js";

const teamColours = ["#ff8a4c", "#4cc9ff"];
const crateColour = "#ffd166";
// The room round the floor, for the score and the help.
const margin = { x: 1, y: 2.6 };

export class Floor {
  constructor(canvas, level) {
    Object.assign(this, { canvas, level, pen: canvas.getContext("2d"), effects: new Effects(), before: new Map() });
    this.backdrop = document.createElement("canvas");
    this.fit();
    addEventListener("resize", () => this.fit());
  }

  fit() {
    const { canvas, backdrop, level } = this;
    backdrop.width = canvas.width = Math.max(canvas.clientWidth * devicePixelRatio, 1);
    backdrop.height = canvas.height = Math.max(canvas.clientHeight * devicePixelRatio, 1);
    this.scale = Math.min(canvas.width / (level.Half.X + margin.x), canvas.height / (level.Half.Y + margin.y)) / 2;
    this.drawBackdrop(backdrop.getContext("2d"));
  }

  toWorld(clientX, clientY) {
    const { canvas, scale } = this;
    return { x: (clientX * devicePixelRatio - canvas.width / 2) / scale, y: (clientY * devicePixelRatio - canvas.height / 2) / scale };
  }

  useMetres(pen) {
    pen.setTransform(this.scale, 0, 0, this.scale, this.canvas.width / 2, this.canvas.height / 2);
    pen.lineJoin = pen.lineCap = "round";
  }

  drawBackdrop(pen) {
    const { Half, Walls, Spawns } = this.level;
    pen.fillStyle = "#070a14";
    pen.fillRect(0, 0, this.canvas.width, this.canvas.height);
    this.useMetres(pen);

    const tint = pen.createLinearGradient(-Half.X, 0, Half.X, 0);
    ["#2a1620", "#111428", "#0e1529", "#0b2238"].forEach((colour, i) => tint.addColorStop(i / 3, colour));
    pen.fillStyle = tint;
    pen.fillRect(-Half.X, -Half.Y, 2 * Half.X, 2 * Half.Y);
    outline(pen, "#ffffff0d", 0.04, () => {
      for (let x = -Half.X; x < Half.X; x += 2) for (let y = -Half.Y; y < Half.Y; y += 2) pen.rect(x, y, 2, 2);
    });
    outline(pen, "#ffffff18", 0.08, () => pen.arc(0, 0, 4, 0, 2 * Math.PI));
    Spawns.forEach((points, team) => {
      for (const { X, Y } of points) outline(pen, `${teamColours[team]}40`, 0.08, () => pen.arc(X, Y, 1, 0, 2 * Math.PI));
    });

    Object.assign(pen, { shadowColor: "#7a6cff", shadowBlur: this.scale * 0.7, fillStyle: "#1b1d42" });
    outline(pen, "#8f83ff", 0.1, () => pen.roundRect(-Half.X, -Half.Y, 2 * Half.X, 2 * Half.Y, 0.3));
    for (const { Centre, Half: size } of Walls.filter((wall) => Math.abs(wall.Centre.X) < Half.X && Math.abs(wall.Centre.Y) < Half.Y)) {
      outline(pen, "#8f83ff", 0.14, () => pen.roundRect(Centre.X - size.X, Centre.Y - size.Y, 2 * size.X, 2 * size.Y, 0.15));
      pen.fill();
    }
  }

  draw(scene, now, ghosts) {
    const { pen, effects } = this;
    effects.advance(now);
    this.addEffects(scene);
    pen.resetTransform();
    pen.drawImage(this.backdrop, 0, 0);
    this.useMetres(pen);
    pen.translate(effects.shake * Math.sin(now * 90), effects.shake * Math.cos(now * 70));

    const flying = scene.Ships.filter((ship) => !ship.Wrecked);
    if (ghosts) this.drawGhosts(flying, scene.Crates);
    for (const { Pos } of scene.Crates) this.at(Pos, 0, () => this.drawCrate());
    effects.draw(pen);
    for (const rocket of scene.Rockets) this.at(rocket.Pos, rocket.Heading, () => this.drawRocket(rocket));
    for (const ship of flying) {
      this.at(ship.Pos, ship.Aim, () => this.drawShip(ship));
      this.at(ship.Pos, 0, () => this.drawGauges(ship));
    }
  }

  addEffects({ Ships, Rockets, Events }) {
    const { effects } = this;
    const ships = new Map(Ships.map((ship) => [ship.ID, ship]));
    for (const event of Events ?? []) {
      const [by, on] = [ships.get(event.By), ships.get(event.On)];
      if (event.Kind === "blast") effects.blast(event.Position, this.level.BlastRadius, crateColour);
      if (event.Kind === "shot" && by) {
        effects.beam(by.Pos, on?.Pos ?? event.Position, teamColours[by.Team]);
        effects.sparks(on?.Pos ?? event.Position, on ? 14 : 4, 9, on ? "#ffffff" : teamColours[by.Team]);
        if (on?.Mine) effects.jolt(0.12);
      }
    }
    for (const ship of Ships) {
      const before = this.before.get(ship.ID) ?? ship;
      if (ship.Wrecked && !before.Wrecked) effects.blast(ship.Pos, 2.5, teamColours[ship.Team]);
      else if (!ship.Wrecked && before.Wrecked) effects.ring(ship.Pos, 2, teamColours[ship.Team]);
      else if (!ship.Wrecked) effects.trail(before.Pos, ship.Pos, teamColours[ship.Team]);
      if (ship.Hull === 0 && !ship.Wrecked) effects.sparks(ship.Pos, 3, 6, crateColour);
    }
    for (const rocket of Rockets) effects.sparks(rocket.Pos, 2, 1.5, crateColour);
    this.before = ships;
  }

  at({ X, Y }, degrees, draw) {
    this.pen.save();
    this.pen.translate(X, Y);
    this.pen.rotate((degrees * Math.PI) / 180);
    draw();
    this.pen.restore();
  }

  drawGhosts(ships, crates) {
    const { pen, level: { ShipRadius, CrateRadius } } = this;
    pen.setLineDash([0.18, 0.18]);
    for (const { Ghost } of ships) outline(pen, "#ffffffa0", 0.06, () => pen.arc(Ghost.X, Ghost.Y, ShipRadius, 0, 2 * Math.PI));
    for (const { Ghost } of crates) outline(pen, "#ffffffa0", 0.06, () => pen.rect(Ghost.X - CrateRadius, Ghost.Y - CrateRadius, 2 * CrateRadius, 2 * CrateRadius));
    pen.setLineDash([]);
  }

  drawCrate() {
    const { pen } = this;
    const half = this.level.CrateRadius - 0.05;
    pen.fillStyle = "#3a2f18";
    pen.fillRect(-half, -half, 2 * half, 2 * half);
    outline(pen, crateColour, 0.1, () => pen.rect(-half, -half, 2 * half, 2 * half));
    outline(pen, `${crateColour}70`, 0.08, () => polygon(pen, [[-half, -half], [half, half], [half, -half], [-half, half]]));
  }

  drawRocket({ Team }) {
    this.pen.fillStyle = "#ffffff";
    outline(this.pen, teamColours[Team], 0.16, () => polygon(this.pen, [[0.3, 0], [-0.5, 0.17], [-0.5, -0.17]]));
    this.pen.fill();
  }

  drawShip({ Team, Mine }) {
    const { pen } = this;
    const colour = teamColours[Team];
    if (Mine) outline(pen, `${colour}30`, 0.05, () => polygon(pen, [[1.3, 0], [6, 0]]));
    Object.assign(pen, { shadowColor: colour, shadowBlur: this.scale * 0.6, fillStyle: Mine ? "#ffffff" : "#10142a" });
    outline(pen, colour, 0.26, () => polygon(pen, [[0.85, 0], [-0.55, 0.6], [-0.25, 0], [-0.55, -0.6]]));
    pen.shadowBlur = 0;
    pen.fill();
  }

  drawGauges({ Name, Team, Hull, Mine, RocketCharge, DashCharge }) {
    const { pen } = this;
    pen.fillStyle = "#ffffff25";
    pen.fillRect(-0.8, -1.45, 1.6, 0.14);
    pen.fillStyle = Hull > 35 ? teamColours[Team] : "#ff4d6d";
    pen.fillRect(-0.8, -1.45, (1.6 * Hull) / 100, 0.14);
    if (Mine) {
      outline(pen, RocketCharge < 1 ? "#ffffff40" : crateColour, 0.09, () => pen.arc(0, 0, 1.2, 1.7, 1.7 + 1.2 * RocketCharge));
      outline(pen, DashCharge < 1 ? "#ffffff40" : "#8dffb0", 0.09, () => pen.arc(0, 0, 1.2, 1.44 - 1.2 * DashCharge, 1.44));
    }
    // A font of under a pixel, scaled up, is badly spaced.
    pen.scale(0.04, 0.04);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", fillStyle: Mine ? "#ffffff" : "#b4bddb" });
    pen.fillText(Name, 0, -42);
  }
}

function outline(pen, colour, width, trace) {
  pen.beginPath();
  trace();
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}

function polygon(pen, points) {
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.closePath();
}
