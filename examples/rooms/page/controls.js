// Reads the keyboard and the pointer.
import { fieldWidth } from "./field.js";

export class Controls {
  #held = new Set();
  // #target is the place on the field at which the pointer is held down, or null.
  #target = null;

  constructor(canvas, bank) {
    addEventListener("keydown", (event) => {
      if (!canvas.checkVisibility()) {
        return;
      }
      this.#held.add(event.code);
      if (event.code.startsWith("Arrow")) {
        event.preventDefault();
      } else if (event.code === "KeyB" && !event.repeat) {
        bank();
      }
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());

    for (const type of ["pointerdown", "pointermove", "pointerup", "pointerleave"]) {
      canvas.addEventListener(type, (event) => {
        const metres = fieldWidth / canvas.clientWidth;
        const isHeld = event.buttons !== 0 && type !== "pointerleave";
        this.#target = isHeld ? { x: event.offsetX * metres, y: event.offsetY * metres } : null;
      });
    }
  }

  // read returns the way in which the player wants their runner to go. Each of x and y is -1, 0 or 1.
  read(runner) {
    if (this.#target && runner) {
      const direction = (distance) => (Math.abs(distance) < 0.25 ? 0 : Math.sign(distance));
      return { x: direction(this.#target.x - runner.X), y: direction(this.#target.y - runner.Y) };
    }
    const pressed = (...codes) => Number(codes.some((code) => this.#held.has(code)));
    return {
      x: pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft"),
      y: pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp"),
    };
  }
}
