// Reads the file that nettest.RecordSteps writes. docs/step-recordings.md describes the format.

import { encodeText } from "../wire/text.ts";
import type { Protocol } from "../world/protocol.ts";

const formatName = "netgen steps";
const formatVersion = 1;

/** Says that a text is not a whole step recording of the right protocol. */
export class RecordingError extends Error {
  override readonly name = "RecordingError";
}

/** The exact lanes of a smoothed channel, or the quantised state of any other channel. */
export interface RecordedValue {
  lanes?: number[];
  /** Each blob is in base64. */
  blobs?: string[];
}

/** The quantised lanes of an entity's commands. Missing lanes stand for the zero command. */
export interface RecordedCommand {
  current?: number[];
  previous?: number[];
  relayed?: boolean;
}

export interface RecordedEntity {
  /** It is negative for a predicted spawn that the server has not confirmed. */
  id: number;
  owner?: number;
  parent?: number;
  prefab?: number;
  predicted?: boolean;
  relayed?: boolean;
  channels?: Record<string, RecordedValue>;
  commands?: Record<string, RecordedCommand>;
}

/** The difference between two states of the world. It has the whole of each entity that is new or has changed. */
export interface Changes {
  gone?: number[];
  entities?: RecordedEntity[];
}

/** One value as a rewind showed it. */
export interface RewoundValue {
  id: number;
  channel: string;
  hidden?: boolean;
  lanes?: number[];
}

/** One run of the Go Step. */
export interface RecordedStep {
  tick: number;
  tickRate: number;
  local: number;
  peers: number[];
  /** What changed between the end of the previous step and the start of this one. */
  before: Changes;
  rewound?: RewoundValue[];
  /** What Step changed. */
  after: Changes;
  teleported?: number[];
}

interface Header {
  format: string;
  version: number;
  packages: { name: string; hash: string }[];
}

/** Returns the steps of a recording. The checksum vouches for their shape. */
export function parseRecording(text: string, protocol: Protocol): RecordedStep[] {
  if (typeof text !== "string") throw new RecordingError('the recording must be a string: read the file as "utf8"');
  // Trimming also removes a byte order mark and carriage returns.
  const lines = text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== "");

  const header = parseLine<Header>(lines[0]);
  if (header?.format !== formatName) {
    throw new RecordingError("this is not a step recording: pass the text of a file that nettest.RecordSteps wrote");
  }
  if (header.version !== formatVersion) {
    throw new RecordingError(
      `the recording has format version ${JSON.stringify(header.version)}, and this client reads ${formatVersion}: ` +
        "record the steps and generate the client with the same version of netgen",
    );
  }
  const trailer = parseLine<{ checksum: number }>(lines.pop());
  if (trailer?.checksum !== checksumOf(lines)) {
    throw new RecordingError("the recording has been cut short or changed: run the Go test that writes it again");
  }
  checkPackages(header, protocol);
  return lines.slice(1).map((line) => JSON.parse(line) as RecordedStep);
}

function parseLine<T>(line: string | undefined): T | undefined {
  try {
    return JSON.parse(line ?? "") as T;
  } catch {
    return undefined;
  }
}

/** Returns the 32-bit FNV-1a hash of some lines, each with a line feed as its end. */
function checksumOf(lines: string[]): number {
  let hash = 0x811c9dc5;
  for (const line of lines) {
    for (const byte of encodeText(`${line}\n`)) hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return hash >>> 0;
}

/** Throws unless the recording has each package of the protocol. It may have more, such as that of a session. */
function checkPackages(header: Header, protocol: Protocol): void {
  for (const { name, hash } of protocol.packages) {
    const recorded = header.packages.filter((p) => p.name === name).map((p) => p.hash);
    if (recorded.length === 0) throw new RecordingError(`the recording is of another game: it has no package ${name}`);
    if (!recorded.includes(hash)) {
      throw new RecordingError(
        `package ${name} has the layout ${recorded.join(" or ")} in the recording, but ${hash} in this client: ` +
          "generate the client again, and run the Go test that writes the recording",
      );
    }
  }
}
