// Sticks and buttons for thumbs. Each control follows its own finger, so a player can use several at once.

// deadZone is the share of a stick's radius within which it counts as centred.
const deadZone = 0.2;
// knobTravel is the share of a stick's radius that its knob can move.
const knobTravel = 0.6;

// offerTouchControls shows the sticks on a phone or a tablet, and anywhere else at the first touch.
export function offerTouchControls() {
  const phoneLike = matchMedia("(pointer: coarse), (max-width: 500px)");
  let wasTouched = false;
  const update = () => document.body.classList.toggle("touch", phoneLike.matches || wasTouched);
  phoneLike.addEventListener("change", update);
  addEventListener("pointerdown", ({ pointerType }) => {
    wasTouched ||= pointerType === "touch";
    update();
  });
  update();
}

// followPointer follows the first pointer that goes down on an element, even when the pointer leaves it.
// It calls onChange with each of the pointer's events, and with null once the pointer is lifted.
// A pointer is ignored if accepts returns false for its first event.
export function followPointer(element, onChange, accepts = () => true) {
  let followed = null; // This is the ID of the pointer that is being followed.
  element.addEventListener("pointerdown", (event) => {
    if (followed !== null || !accepts(event)) {
      return;
    }
    event.preventDefault(); // Otherwise the browser would also send mouse events for the touch.
    document.activeElement.blur(); // This puts a phone's keyboard away.
    followed = event.pointerId;
    element.setPointerCapture(followed);
    element.classList.add("held");
    onChange(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerId === followed) {
      onChange(event);
    }
  });
  const lift = (event) => {
    if (event.pointerId !== followed) {
      return;
    }
    followed = null;
    element.classList.remove("held");
    onChange(null);
  };
  for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) {
    element.addEventListener(type, lift);
  }
}

// watchStick calls onChange with the direction on the screen in which a stick is pushed,
// or with null when the stick is centred.
export function watchStick(stick, onChange) {
  const knob = stick.firstElementChild;
  followPointer(stick, (touch) => {
    const { left, top, width } = stick.getBoundingClientRect();
    const radius = width / 2;
    const x = touch ? touch.clientX - left - radius : 0;
    const y = touch ? touch.clientY - top - radius : 0;
    const distance = Math.hypot(x, y);
    const shrink = Math.min((knobTravel * radius) / distance, 1);
    knob.style.translate = `${x * shrink}px ${y * shrink}px`;
    onChange(distance > deadZone * radius ? { x, y } : null);
  });
}
