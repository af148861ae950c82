// The client's side of ../game, written as a game would write it.

import {
  BodyChannel,
  type Channel,
  GliderChannel,
  MoverChannel,
  RunnerChannel,
  type Stick,
  StickCommand,
  type World,
} from "./net/index.ts";
import type { ChannelName } from "./recording.ts";

/** What the values of all the channels have in common. */
export interface Placed {
  pos: number[];
  yaw?: number;
  pitch?: number;
}

export const channels: Record<ChannelName, Channel<Placed>> = {
  mover: MoverChannel,
  glider: GliderChannel,
  body: BodyChannel,
  runner: RunnerChannel,
};

const pushes = [1, 0.25, -0.5, 0.75, -1, 0.5];
const ticksPerPush = 7;
const ticksPerJump = 50;
const stick: Stick = { push: 0, jump: false };

export function input(world: World): void {
  for (const [entity] of StickCommand.each(world)) {
    const phase = world.tick + entity.id;
    stick.push = pushes[Math.floor(phase / ticksPerPush) % pushes.length];
    stick.jump = phase % ticksPerJump === 0;
    StickCommand.set(entity, stick);
  }
}

export function step(world: World): void {
  for (const [entity, command] of StickCommand.each(world)) {
    const runner = RunnerChannel.get(entity);
    if (runner === undefined) continue;
    runner.speed = (runner.speed + command.push) / 2;
    runner.pos[0] += runner.speed / 4;
    runner.pos[2] = command.jump ? 1 : runner.pos[2] / 2;
  }
}

/** Stands in for a renderer's buffer. */
const screen = new Float64Array(3);

/** Draws each entity that has a channel, and returns how many there were. */
export function draw(world: World, channel: Channel<Placed>): number {
  let drawn = 0;
  for (const [entity] of channel.all(world)) {
    const shown = channel.view(entity);
    if (shown === undefined) continue;
    for (let axis = 0; axis < screen.length; axis++) screen[axis] = shown.pos[axis];
    drawn++;
  }
  return drawn;
}
