// Replays the matches with faults that the Go client did not meet. Whatever the server sends, and whatever a callback
// does, an update must return without an exception and without a large allocation.

import { equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { matchFiles, readMatch } from "./files.ts";
import type { Update } from "./format.ts";
import * as net from "./net/index.ts";
import { ByteQueue } from "./net/runtime/message/bytes.ts";
import { pushMessage } from "./net/runtime/message/stream.ts";
import { Writer } from "./net/runtime/wire/writer.ts";
import { Subject } from "./subject.ts";

const runsOfEachMatch = 25;
/** How many updates a run goes on for after its fault. */
const updatesAfterFault = 40;
const maxGrowth = 32 << 20;

/** Returns a seeded function that gives whole numbers below a limit. */
function newDice(seed: number): (limit: number) => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

function damage(base64: string, roll: (limit: number) => number): string {
  const bytes = Buffer.from(base64, "base64");
  const at = roll(bytes.length);
  const changes = [
    () => bytes.fill(bytes[at] ^ (1 << roll(8)), at, at + 1),
    () => bytes.fill(roll(2) * 255, at, Math.min(at + 1 + roll(8), bytes.length)),
    () => bytes.subarray(0, at),
  ];
  return changes[roll(changes.length)]().toString("base64");
}

/** Leaves out the player's actions, whose entities a damaged world may lack. */
function withoutActions(update: Update): Update {
  return { ...update, actions: update.actions?.filter((action) => action.do === "connect") };
}

/** Returns the errors that the client has reported, and that are not refusals. Such an error is a bug in the client. */
function bugsOf(subject: Subject): string[] {
  const isRefusal = (error: Error) => error instanceof net.Refusal || error.cause instanceof net.Refusal;
  return subject.errors
    .filter((error) => !isRefusal(error))
    .map(({ message }) => message)
    .filter((message) => !/^(step: |the server ticks|.*malformed input)/.test(message));
}

const matches = matchFiles().slice(0, 4).map(readMatch);

test("damaged bytes are refused or applied", () => {
  let refusals = 0;
  for (let run = 0; run < runsOfEachMatch * matches.length; run++) {
    const { header, updates } = matches[run % matches.length];
    const roll = newDice(run);
    const subject = new Subject(header);
    const faultAt = roll(200);
    for (const [i, update] of updates.slice(0, faultAt + updatesAfterFault).entries()) {
      const { stream, datagrams } = update.received;
      const received = {
        stream: stream && i >= faultAt && roll(4) === 0 ? damage(stream, roll) : stream,
        datagrams: datagrams?.map((datagram) => (i >= faultAt ? damage(datagram, roll) : datagram)),
      };
      const before = process.memoryUsage().arrayBuffers;
      subject.play({ ...withoutActions(update), received });
      ok(process.memoryUsage().arrayBuffers - before < maxGrowth, `run ${run} made a large allocation`);
    }
    const { error, stats } = subject.client;
    equal(bugsOf(subject).join("\n"), "", `run ${run}`);
    ok(!/Cannot read|is not a function|Invalid .*length/.test(error?.reason ?? ""), `run ${run}: ${error}`);
    if (error?.code === "MALFORMED" || stats.malformed > 0) refusals++;
  }
  ok(refusals > matches.length, "hardly any damage was noticed");
});

test("a server that sends no root is refused as a zone", () => {
  const welcome = [1, 29, 0, 0];
  const emptyWorld = [0, 0, 0, 0];
  const stream = new ByteQueue();
  for (const counts of [welcome, emptyWorld]) {
    const writer = new Writer();
    for (const count of counts) writer.count(count);
    pushMessage(stream, writer.bytes());
  }
  const { header, updates } = matches[0];
  const subject = new Subject(header);
  subject.play({ ...updates[0], received: { stream: Buffer.from(stream.view()).toString("base64") } });
  equal(subject.client.error?.code, "WIRE_MISMATCH");
});

test("a callback may close the client or connect it anew", () => {
  for (let run = 0; run < runsOfEachMatch * matches.length; run++) {
    const { header, updates } = matches[run % matches.length];
    const roll = newDice(run);
    const subject = new Subject(header);
    const { client, events } = subject;
    const silent: net.Conn = {
      receive: () => undefined,
      receiveDatagram: () => undefined,
      sendDatagram: () => undefined,
      write: () => true,
      hangUp: () => undefined,
    };
    const reconnects = roll(2) === 0;
    // Every callback of the subject's notes an event, so this runs inside one of them.
    let eventsLeft = 1 + roll(300);
    events.push = (...rows) => {
      if (--eventsLeft === 0 && reconnects) client.connect({ dial: () => silent });
      else if (eventsLeft === 0) client.close();
      return Array.prototype.push.apply(events, rows);
    };
    let updatesLeft = 3;
    for (const update of updates) {
      subject.play(withoutActions(update));
      if (eventsLeft <= 0 && --updatesLeft === 0) break;
    }

    equal(bugsOf(subject).join("\n"), "", `run ${run}`);
    if (!reconnects) equal(client.error?.code, "LEFT", `run ${run}`);
    else if (client.state === "connecting") equal(client.world.entities().length, 1, `run ${run}`);
    else equal(client.error?.code, "TIMED_OUT", `run ${run}`);
  }
});
