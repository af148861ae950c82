// Draws each frame's scene on the canvas. The types of the scene and the level are in ../web.
import { drawLevel } from "./backdrop.js";
import { Camera } from "./camera.js";
import { Effects } from "./effects.js";
import { drawAt, gold, strokeCircle, strokePath, teamColours } from "./pen.js";
import { drawCrate, drawGauges, drawRocket, drawShip } from "./sprites.js";

export class Floor {
  effects = new Effects();
  // backdrop holds a picture of the level, which is drawn again only when the window changes size.
  backdrop = document.createElement("canvas");
  // previousShips maps each ship's ID to that ship as it was in the previous frame.
  previousShips = new Map();

  constructor(canvas, stage, level) {
    this.canvas = canvas;
    this.stage = stage;
    this.level = level;
    this.pen = canvas.getContext("2d");
    this.fit();
    new ResizeObserver(() => this.fit()).observe(stage);
  }

  // fit adapts the camera, the canvas and the backdrop to the size of the stage.
  fit() {
    this.camera = new Camera(this.canvas, this.stage, this.level.Half);
    for (const canvas of [this.canvas, this.backdrop]) {
      canvas.width = this.camera.width;
      canvas.height = this.camera.height;
    }

    const pen = this.backdrop.getContext("2d");
    pen.fillStyle = "#070a14";
    pen.fillRect(0, 0, this.backdrop.width, this.backdrop.height);
    this.camera.useMetres(pen);
    drawLevel(pen, this.level, this.camera.scale);
  }

  // draw draws one frame. The time now is in seconds.
  draw(scene, now, showsServerPositions) {
    const { pen, effects, camera } = this;
    effects.advance(now);
    this.addEffects(scene);

    pen.resetTransform();
    pen.drawImage(this.backdrop, 0, 0);
    camera.useMetres(pen);
    pen.translate(effects.shake * Math.sin(now * 90), effects.shake * Math.cos(now * 70));

    const flying = scene.Ships.filter((ship) => !ship.Wrecked);
    if (showsServerPositions) {
      this.drawServerPositions(flying, scene.Crates);
    }
    for (const crate of scene.Crates) {
      drawAt(pen, crate.Pos, 0, () => drawCrate(pen, this.level.CrateRadius));
    }
    effects.draw(pen);
    for (const rocket of scene.Rockets) {
      drawAt(pen, rocket.Pos, rocket.Heading, () => drawRocket(pen, rocket));
    }
    const upright = camera.isTurned ? -90 : 0;
    for (const ship of flying) {
      drawAt(pen, ship.Pos, ship.Aim, () => drawShip(pen, ship, camera));
      drawAt(pen, ship.Pos, upright, () => drawGauges(pen, ship, camera));
    }
  }

  // drawServerPositions draws a dashed outline wherever the latest snapshot put a ship or a crate.
  drawServerPositions(ships, crates) {
    const { pen } = this;
    const { ShipRadius, CrateRadius } = this.level;
    const colour = "#ffffffa0";
    pen.setLineDash([0.18, 0.18]);
    for (const ship of ships) {
      strokeCircle(pen, colour, 0.06, ship.ServerPos, ShipRadius);
    }
    for (const crate of crates) {
      const { X, Y } = crate.ServerPos;
      const side = 2 * CrateRadius;
      strokePath(pen, colour, 0.06, () => pen.rect(X - CrateRadius, Y - CrateRadius, side, side));
    }
    pen.setLineDash([]);
  }

  // addEffects starts the effects for whatever has happened since the previous frame.
  addEffects(scene) {
    const ships = new Map(scene.Ships.map((ship) => [ship.ID, ship]));
    for (const event of scene.Events ?? []) {
      if (event.Kind === "blast") {
        this.effects.blast(event.Position, this.level.BlastRadius, gold);
      } else if (event.Kind === "shot" && ships.has(event.By)) {
        this.addShotEffects(ships.get(event.By), ships.get(event.On), event.Position);
      }
    }
    for (const ship of scene.Ships) {
      this.addShipEffects(ship, this.previousShips.get(ship.ID) ?? ship);
    }
    for (const rocket of scene.Rockets) {
      this.effects.sparks(rocket.Pos, 2, 1.5, gold);
    }
    this.previousShips = ships;
  }

  // addShotEffects shows a laser. The target is undefined for a miss.
  addShotEffects(shooter, target, end) {
    const { effects } = this;
    const colour = teamColours[shooter.Team];
    if (!target) {
      effects.beam(shooter.Pos, end, colour);
      effects.sparks(end, 4, 9, colour);
      return;
    }
    // The beam ends where this screen shows the target, which is not quite where the shooter saw the target.
    effects.beam(shooter.Pos, target.Pos, colour);
    effects.sparks(target.Pos, 14, 9, "#ffffff");
    if (target.Mine) {
      effects.jolt(0.12);
    }
  }

  addShipEffects(ship, previous) {
    const { effects } = this;
    const colour = teamColours[ship.Team];
    if (ship.Wrecked) {
      if (!previous.Wrecked) {
        effects.blast(ship.Pos, 2.5, colour);
      }
      return;
    }

    const hasJustRespawned = previous.Wrecked;
    if (hasJustRespawned) {
      effects.ring(ship.Pos, 2, colour);
    } else {
      effects.trail(previous.Pos, ship.Pos, colour);
    }
    if (ship.Hull === 0) {
      effects.sparks(ship.Pos, 3, 6, gold);
    }
  }
}
