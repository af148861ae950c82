// This is a port of Step in ../game/step.go. The two must agree, or the player's runner is corrected all the time.

import { RunnerChannel, StickCommand, type World } from "./net/index.ts";

/** The size of the field along x, in metres. */
export const width = 16;
/** The size of the field along y, in metres. */
export const height = 10;

/** How far a runner moves along each axis in one tick, in metres. */
const stride = 0.125;
/** How close a runner's centre can come to the edge of the field, in metres. */
const radius = 0.5;

/** Advances the player's own runner by one tick. */
export function step(world: World): void {
  for (const [entity, stick] of StickCommand.each(world)) {
    const runner = RunnerChannel.get(entity);
    if (runner === undefined) continue;
    // Go adds in 32 bits, so each sum is rounded with Math.fround.
    runner.x = Math.min(Math.max(Math.fround(runner.x + stick.x * stride), radius), width - radius);
    runner.y = Math.min(Math.max(Math.fround(runner.y + stick.y * stride), radius), height - radius);
  }
}
