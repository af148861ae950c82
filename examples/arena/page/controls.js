// watchControls returns a function that reads the keyboard and mouse, for one tick.
export function watchControls(floor) {
  const held = new Set();
  // A press counts for a tick even if it is over before the tick comes.
  const tapped = new Set();
  let pointer = { x: 0, y: 0 };

  const press = (name) => {
    held.add(name);
    tapped.add(name);
  };
  addEventListener("keydown", (event) => {
    if (event.target.matches("#chat, #name, button") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
    press(event.code);
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  floor.canvas.addEventListener("mousedown", (event) => press(`Mouse${event.button}`));
  floor.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  addEventListener("mouseup", (event) => held.delete(`Mouse${event.button}`));
  addEventListener("mousemove", (event) => (pointer = floor.toWorld(event.clientX, event.clientY)));
  addEventListener("blur", () => held.clear());

  const down = (...names) => names.some((name) => held.has(name) || tapped.has(name));
  return () => {
    const controls = {
      ...pointer,
      moveX: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
      moveY: down("KeyS", "ArrowDown") - down("KeyW", "ArrowUp"),
      laser: down("Mouse0"),
      rocket: down("Mouse2", "KeyE"),
      dash: down("Space"),
    };
    tapped.clear();
    return controls;
  };
}
