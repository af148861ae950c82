// Replays each match, and compares the client with the Go client that it records.

import { deepEqual, fail } from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { describeClient } from "./describe.ts";
import { matchFiles, readMatch } from "./files.ts";
import type { Row } from "./format.ts";
import { Subject } from "./subject.ts";

const tolerance = 1e-3;

function isSameRow(got: Row | undefined, want: Row | undefined): boolean {
  const numbers = got?.numbers ?? [];
  const wanted = want?.numbers ?? [];
  const isNear = (n: number, i: number): boolean => Math.abs(n - wanted[i]) <= tolerance;
  return got?.text === want?.text && numbers.length === wanted.length && numbers.every(isNear);
}

function expectRows(what: string, got: Row[], want: Row[] = []): void {
  const at = [...got, undefined].findIndex((row, i) => !isSameRow(row, want[i]));
  if (at < 0) return;
  const show = (rows: Row[]): string => JSON.stringify(rows.slice(at, at + 3));
  fail(`${what} differ from row ${at}:\n got ${show(got)}\nwant ${show(want)}`);
}

async function replay(path: string): Promise<void> {
  const { header, updates } = readMatch(path);
  const subject = new Subject(header);
  const { events, results, playback } = subject;
  for (const [i, update] of updates.entries()) {
    const where = `line ${i + 2}:`;
    subject.play(update);
    await setImmediate(); // A promise settles only after the update.

    results.sort((a, b) => Number.parseInt(a.text, 10) - Number.parseInt(b.text, 10));
    expectRows(`${where} the events`, events.splice(0), update.events);
    expectRows(`${where} the results`, results.splice(0), update.results);
    expectRows(`${where} the states`, describeClient(subject.client), update.state);
    const sent = {
      stream: Buffer.concat(playback.written.splice(0)).toString("base64"),
      datagrams: playback.sent.splice(0).map((data) => Buffer.from(data).toString("base64")),
    };
    deepEqual({ where, ...sent }, { where, stream: "", datagrams: [], ...update.sent });
  }
}

for (const path of matchFiles()) test(basename(path), () => replay(path));
