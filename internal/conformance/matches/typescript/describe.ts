// The port of describe.go.

import type { Row } from "./format.ts";
import * as net from "./net/index.ts";

const lastServerId = 2 ** 52;

/** Turns one channel's values into rows. */
interface Describer {
  describe(e: net.Entity): Row[];
  watch(world: net.World, note: (row: Row) => void): void;
}

export function rowOf(...words: (string | number | boolean)[]): Row {
  return { text: words.join(" ") };
}

export function nameOf(e: net.Entity | undefined): string {
  return (e?.id ?? 0) > lastServerId ? "new" : String(e?.id ?? 0);
}

export function codeOf(error: unknown): string {
  if (error instanceof net.Refusal) return error.code;
  if (error instanceof Error) return error.cause instanceof net.Refusal ? error.cause.code : error.message;
  return "-";
}

function describer<T>(channel: net.Channel<T>, codec: net.Codec<T>, numbers?: (value: T) => number[]): Describer {
  const name = codec.layout.name;
  const digest = (value: T | undefined): string | number => {
    if (value === undefined) return "-";
    return codec.encodeDelta(value).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
  };
  return {
    describe(e: net.Entity): Row[] {
      const live = channel.get(e);
      if (live === undefined) return [];
      const latest = channel.latest(e);
      const view = channel.view(e);
      const held = rowOf(name, nameOf(e), digest(live), digest(latest), view !== undefined);
      return [view === undefined ? held : { ...held, numbers: numbers?.(view) }];
    },
    watch(world: net.World, note: (row: Row) => void): void {
      channel.watch(world, (e, old, current) => note(rowOf(name, nameOf(e), digest(old), digest(current))));
    },
  };
}

export const describers: Describer[] = [
  describer(net.HeroChannel, net.HeroCodec, (v) => [v.x, v.speed, v.shots, v.fuel]),
  describer(net.DartChannel, net.DartCodec, (v) => [v.x, v.life]),
  describer(net.PoseChannel, net.PoseCodec, (v) => [v.pos.x, v.pos.y, v.yaw, v.frame, v.zoom, v.heat, ...v.rot]),
  describer(net.DriftChannel, net.DriftCodec, (v) => [v.x]),
  describer(net.SeatChannel, net.SeatCodec, (v) => [v.x]),
  describer(net.TokenChannel, net.TokenCodec, (v) => [v.x]),
  describer(net.BoardChannel, net.BoardCodec, (v) => [v.x, v.code]),
  describer(net.LoadoutChannel, net.LoadoutCodec),
  describer(net.ScoreChannel, net.ScoreCodec),
  describer(net.BagChannel, net.BagCodec),
];

export function describeClient({ world, stats, state, error }: net.Client): Row[] {
  const rows = [
    rowOf("client", state, codeOf(error), world.local, world.tick),
    rowOf("counts", stats.datagrams, stats.records, stats.late, stats.malformed, stats.rollbacks, stats.replayed),
    { text: "times", numbers: [stats.roundTrip, stats.cushion, stats.delay] },
    ...world.peers.map((peer) => rowOf("peer", peer)),
  ];
  for (const e of world.entities()) {
    rows.push(rowOf("entity", nameOf(e), e.owner, nameOf(e.parent), e.prefab, e.predicted));
    rows.push(...describers.flatMap((channel) => channel.describe(e)));
  }
  return rows;
}
