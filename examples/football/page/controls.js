// Reads the keyboard and the buttons of a touch screen.

const controlOfKey = {
  KeyW: "forward",
  KeyS: "back",
  KeyA: "left",
  KeyD: "right",
  ArrowUp: "forward",
  ArrowDown: "back",
  ArrowLeft: "left",
  ArrowRight: "right",
  Space: "boost",
};

// listenToControls returns a function that gives the driver's present input.
export function listenToControls() {
  // held maps each key code and each finger that is down to the control that it works.
  const held = new Map();
  const isHeld = (control) => [...held.values()].includes(control);
  const buttons = document.querySelectorAll("#touch button");
  const lightButtons = () => {
    for (const button of buttons) {
      button.classList.toggle("held", isHeld(button.dataset.control));
    }
  };

  addEventListener("keydown", (event) => {
    const isForSlider = event.target instanceof HTMLInputElement && event.code.startsWith("Arrow");
    if (controlOfKey[event.code] && !isForSlider && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      held.set(event.code, controlOfKey[event.code]);
    }
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());

  // A thumb can slide from one button to the next without lifting.
  const followFinger = (event) => {
    if (event.buttons) {
      held.set(event.pointerId, document.elementFromPoint(event.clientX, event.clientY)?.dataset.control);
    } else {
      held.delete(event.pointerId);
    }
    lightButtons();
  };
  for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
    addEventListener(type, followFinger);
  }

  return () => ({
    // Boost also drives forwards, so that one thumb is enough and the car keeps going on an empty tank.
    throttle: (isHeld("forward") || isHeld("boost")) - isHeld("back"),
    steer: isHeld("right") - isHeld("left"),
    boost: isHeld("boost"),
  });
}
