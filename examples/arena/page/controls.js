// Turns the keyboard, the mouse and touches into one tick's controls.
import { byId } from "./dom.js";
import { followPointer, watchStick } from "./touch.js";

// Controls follows the player's input. A "button" is a key, a mouse button or a touch control, and has a name
// such as "KeyW", "Mouse0" or "DashButton".
export class Controls {
  // held has the names of the buttons that are down now.
  held = new Set();
  // tapped has the names of the buttons that were pressed since the last tick, so that a very short press still counts.
  tapped = new Set();
  // flyStick is the direction on the screen in which the left stick is pushed, or null.
  flyStick = null;
  // aim returns either a point on the floor to aim at, or a direction from the ship.
  // It is a function so that the result follows the camera when the window changes size.
  aim = () => ({ x: 0, y: 0, isDirection: false });

  constructor(floor) {
    this.floor = floor;
    this.watchKeyboard();
    this.watchMouse();
    this.watchTouches();
  }

  // read returns the controls for one tick.
  read() {
    const keys = {
      x: this.isDown("KeyD", "ArrowRight") - this.isDown("KeyA", "ArrowLeft"),
      y: this.isDown("KeyS", "ArrowDown") - this.isDown("KeyW", "ArrowUp"),
    };
    const controls = {
      move: roundToEightWays(this.floor.camera.directionOf(this.flyStick ?? keys)),
      aim: this.aim(),
      laser: this.isDown("Mouse0", "AimStick", "FloorTouch"),
      rocket: this.isDown("Mouse2", "KeyE", "RocketButton"),
      dash: this.isDown("Space", "DashButton"),
    };
    this.tapped.clear();
    return controls;
  }

  // isDown reports whether any of the named buttons counts as down on this tick.
  isDown(...names) {
    return names.some((name) => this.held.has(name) || this.tapped.has(name));
  }

  setButton(name, isDown) {
    if (isDown) {
      this.held.add(name);
      this.tapped.add(name);
    } else {
      this.held.delete(name);
    }
  }

  aimAt({ clientX, clientY }) {
    this.aim = () => ({ ...this.floor.camera.pointAt(clientX, clientY), isDirection: false });
  }

  watchKeyboard() {
    addEventListener("keydown", (event) => {
      const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
      if (isForFocusedElement(event) || isShortcut) {
        return;
      }
      if (event.code === "Space" || event.code.startsWith("Arrow")) {
        event.preventDefault(); // These keys would scroll the page.
      }
      this.setButton(event.code, true);
    });
    addEventListener("keyup", (event) => this.setButton(event.code, false));
    // A window that has lost the focus is not told when a key is released.
    addEventListener("blur", () => this.held.clear());
  }

  watchMouse() {
    // The buttons use mouse events, because pressing a second button while one is held causes no pointerdown event.
    this.floor.canvas.addEventListener("mousedown", (event) => this.setButton(`Mouse${event.button}`, true));
    addEventListener("mouseup", (event) => this.setButton(`Mouse${event.button}`, false));
    addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse") {
        this.aimAt(event);
      }
    });
    document.querySelector("main").addEventListener("contextmenu", (event) => event.preventDefault());
  }

  watchTouches() {
    watchStick(byId("fly"), (direction) => {
      this.flyStick = direction;
    });
    watchStick(byId("aim"), (direction) => {
      if (direction) {
        this.aim = () => ({ ...this.floor.camera.directionOf(direction), isDirection: true });
      }
      this.setButton("AimStick", direction !== null);
    });

    const fireAtTouch = (touch) => {
      if (touch) {
        this.aimAt(touch);
      }
      this.setButton("FloorTouch", touch !== null);
    };
    followPointer(this.floor.canvas, fireAtTouch, (event) => event.pointerType !== "mouse");
    followPointer(byId("rocket"), (touch) => this.setButton("RocketButton", touch !== null));
    followPointer(byId("dash"), (touch) => this.setButton("DashButton", touch !== null));
  }
}

// isForFocusedElement reports whether a key belongs to the form element that has the focus, and not to the ship.
function isForFocusedElement({ target, code }) {
  if (target.matches("input[type=text]")) {
    return true;
  }
  if (target.matches("input[type=range]")) {
    return code.startsWith("Arrow");
  }
  return target.matches("input[type=checkbox], button") && code === "Space";
}

// roundToEightWays rounds a direction to -1, 0 or 1 on each axis.
function roundToEightWays({ x, y }) {
  if (x === 0 && y === 0) {
    return { x, y };
  }
  const eighth = Math.PI / 4;
  const angle = Math.round(Math.atan2(y, x) / eighth) * eighth;
  return { x: Math.round(Math.cos(angle)), y: Math.round(Math.sin(angle)) };
}
