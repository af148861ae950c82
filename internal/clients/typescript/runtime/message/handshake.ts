import { maxSnapshot, maxTickRate, wireVersion } from "../protocol/limits.ts";
import { WireError } from "../wire/errors.ts";
import { Reader } from "../wire/reader.ts";
import { encodeText } from "../wire/text.ts";
import { Writer } from "../wire/writer.ts";
import type { Protocol } from "../world/protocol.ts";

/** Returns a client's first message. */
export function writeHello(protocol: Protocol, token: string): Uint8Array {
  const writer = new Writer();
  writer.raw(encodeText("netgen"));
  writer.bits(wireVersion, 8);
  writer.count(protocol.packages.length);
  for (const { name, major = 0, minor = 0, hash } of protocol.packages) {
    writer.text(name);
    writer.count(major);
    writer.count(minor);
    writer.bits(Number.parseInt(hash.slice(8), 16), 32);
    writer.bits(Number.parseInt(hash.slice(0, 8), 16), 32);
  }
  writer.text(token);
  return writer.bytes();
}

/** The server's first message. */
export interface Welcome {
  /** The player that the client is. */
  peer: number;
  tickRate: number;
  /** The number of ticks from one snapshot to the next. */
  snapshotTicks: number;
  /** The last snapshot before the client joined. */
  snapshot: number;
}

export function readWelcome(message: Uint8Array): Welcome {
  const reader = new Reader().reset(message);
  const welcome = {
    peer: reader.count(),
    tickRate: reader.below(maxTickRate) + 1,
    snapshotTicks: reader.below(maxTickRate) + 1,
    snapshot: reader.below(maxSnapshot),
  };
  reader.finish();
  if (welcome.peer === 0) throw new WireError("the welcome names no player");
  return welcome;
}
