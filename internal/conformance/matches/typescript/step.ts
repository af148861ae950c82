// The port of game/step.go.

import { BangRPC, DartChannel, type Hero, HeroChannel, type Pad, PadCommand, type World } from "./net/index.ts";

const dartLife = 24;
const sparkAt = 18;
const sparkLife = 8;
const f32 = Math.fround;

export const isFiring = (pad: Pad): boolean => pad.fire;

const isBlinking = (pad: Pad): boolean => pad.blink;

export function step(world: World): void {
  for (const [e, pad] of PadCommand.each(world)) {
    const hero = HeroChannel.get(e) as Hero;
    hero.speed = f32(f32(hero.speed * 0.75) + pad.move);
    hero.x = f32(hero.x + f32(hero.speed * world.delta));
    hero.fuel += pad.move;
    if (PadCommand.released(e, isBlinking)) {
      hero.x = f32(hero.x + 5);
      e.teleport();
    }
    if (PadCommand.pressed(e, isFiring)) {
      hero.shots = (hero.shots + 1) & 255;
      world.spawnPredicted(e, DartChannel.with({ x: f32(hero.x + pad.aim), life: dartLife }));
      BangRPC.play(e, { n: hero.shots });
    }
  }

  for (const [e, dart] of DartChannel.simulated(world)) {
    dart.x = f32(dart.x + 0.125);
    if (dart.life <= 0) continue;
    dart.life--;
    if (dart.life === sparkAt) world.spawnPredicted(e, DartChannel.with({ x: dart.x, life: sparkLife }));
    if (dart.life === 0) e.despawn();
  }
}
