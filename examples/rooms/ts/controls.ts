// Reads the keyboard.

import { byId } from "./dom.ts";
import { StickCommand, type World } from "./net/index.ts";

const held = new Set<string>();

addEventListener("keydown", (event) => {
  if (byId("match").hidden) return;
  held.add(event.code);
  if (event.code.startsWith("Arrow")) event.preventDefault();
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

function pressed(letter: string, arrow: string): number {
  return held.has(letter) || held.has(arrow) ? 1 : 0;
}

/** Is the client's input callback. It turns the keys that are held into the runner's command. */
export function input(world: World): void {
  const x = pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft");
  const y = pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp");
  for (const [entity] of StickCommand.each(world)) StickCommand.set(entity, { x, y });
}
