import type { Core } from "../core/core.ts";
import { copyLanes, type State, sameBlobs, sameLanes, setState } from "../core/lanes.ts";
import type { Cell } from "../entity/cell.ts";
import type { Table } from "../entity/table.ts";
import { afterRemoteWrite, beforeRemoteWrite, followWriter } from "../predict/writers.ts";
import type { Blobs } from "../wire/layout.ts";
import { sameBytes } from "../wire/serial.ts";

// The places of two of the stamps that follow a writable channel's lanes.

/** The server raises this counter when it overrules a writer. A write must quote it. */
export const stampOverride = 0;
/** For a shared channel, the low 32 bits of the player who wrote last. */
const stampWriter = 1;

/** Records whether the client has written to one cell, and whether that write has been sent. */
export class Write {
  /** The live value as the runtime last set or saw it, with the server's stamps. */
  readonly value: State;
  /**
   * What the live value packs to until the game writes to it. That is not always `value`: a string that is not UTF-8
   * changes on being unpacked, and an empty blob packs to one that is not empty.
   */
  readonly untouched: State;
  /** Whether `untouched` has been worked out since the server last set the value. */
  isUntouchedKnown = false;
  /** Whether `value` has yet to be sent. */
  isUnsent = false;
  /** Whether `value` has been sent only in a datagram. */
  mayBeLost = false;
  /** The serial with which `value` was sent. */
  serial = 0;
  /** Whether the next write to be sent is one with which the entity jumped. */
  hasUnsentTeleport = false;
  /** The serial of the last such write that was sent, or 0, and the uptime at which it was sent. */
  teleportSerial = 0;
  teleportSentAt = 0;
  /** How many times gameplay had teleported the entity when the cell was last swept. */
  teleportsSeen: number;
  /** Whether `value` is this client's own write, and not a value from the server. */
  isOwn = false;
  /** Whether the server last sent the cell while the entity was someone else's, and so left out its owner fields. */
  lacksOwnerFields = false;
  /** The tick from which the channel's interval allows another write to be sent. */
  #dueAt = 0;

  constructor(cell: Cell) {
    this.value = cell.table.newState();
    this.untouched = cell.table.newState();
    this.teleportsSeen = cell.entity.prediction.teleports;
  }

  /** Takes a state from the server, and forgets any write that was waiting to be sent. */
  setFromServer(state: State): void {
    setState(this.value, state.lanes, 0, state.blobs);
    this.isOwn = this.isUnsent = this.mayBeLost = this.hasUnsentTeleport = false;
    this.teleportSerial = 0;
    this.isUntouchedKnown = false;
  }

  /**
   * Records that the game has written, given the packed live value. A blob that the game has not changed keeps the
   * server's bytes. So do the lanes, if the game has changed none of them.
   */
  setFromGame(live: State, laneCount: number): void {
    const { value, untouched } = this;
    if (!sameLanes(live.lanes, untouched.lanes, 0, laneCount)) copyLanes(value.lanes, 0, live.lanes, 0, laneCount);
    for (let i = 0; i < live.blobs.length; i++) {
      if (!sameBytes(live.blobs[i], untouched.blobs[i])) value.blobs[i] = live.blobs[i];
    }
    setState(untouched, live.lanes, 0, live.blobs);
    this.isOwn = this.isUnsent = true;
  }

  /**
   * Reports whether a write may be sent on a tick, given the least ticks between two. If so, it starts the interval.
   */
  takeTurn(tick: number, interval: number): boolean {
    // If the turn is more than an interval ahead, the client's clock has jumped back.
    if (tick < this.#dueAt && this.#dueAt <= tick + interval) return false;
    this.#dueAt = tick + interval;
    return true;
  }
}

/** Scratch memory for the writes to one channel. */
interface Scratch {
  live: State;
  value: unknown;
}

/**
 * The client's side of the channels that it may write. It finds what gameplay has written. When the server sends one of
 * those writes back, it keeps that value from undoing a later write.
 */
export class Writes {
  /** The writable channels. */
  readonly tables: Table[];
  readonly #core: Core;
  readonly #scratch = new Map<Table, Scratch>();

  constructor(core: Core) {
    this.#core = core;
    this.tables = core.store.tables.filter((table) => table.isWritable);
  }

  /** Compares each cell that the player may write with what was last seen of it. */
  sweep(): void {
    for (const table of this.tables) {
      for (const cell of table.cells) {
        if (cell.mayWrite && cell.write !== undefined) this.#sweepCell(cell, cell.write);
      }
    }
  }

  #sweepCell(cell: Cell, write: Write): void {
    const { entity, table } = cell;
    const known = write.value;
    const untouched = this.#untouched(table, write);
    const live = this.#pack(cell, untouched);
    if (live === undefined) {
      // The server will never have this value, so the client must not keep it.
      table.layout.unpack(cell.value, known.lanes, 0, known.blobs, entity.isOwn);
      return;
    }
    // Only the owner can write the owner fields.
    const isWhole = entity.isOwn && !write.lacksOwnerFields;
    const { lanes, publicLanes, blobs, publicBlobs } = table.layout;
    const isUnchanged =
      sameLanes(live.lanes, untouched.lanes, 0, isWhole ? lanes : publicLanes) &&
      sameBlobs(live.blobs, untouched.blobs, isWhole ? blobs : publicBlobs);

    const teleports = entity.prediction.teleports;
    write.hasUnsentTeleport ||= teleports !== write.teleportsSeen && (write.isUnsent || !isUnchanged);
    write.teleportsSeen = teleports;
    if (isUnchanged) return;

    if (table.isSmoothed) followWriter(cell);
    cell.noteChange(known);
    write.setFromGame(live, table.valueLanes);
  }

  /** Packs a cell's live value into scratch memory, or returns undefined if the value cannot be sent. */
  #pack({ table, value }: Cell, untouched: State): State | undefined {
    const { live } = this.#scratchFor(table);
    // Packing keeps a blob that has the right bytes already, and so need not copy it.
    setState(live, untouched.lanes, 0, untouched.blobs);
    try {
      this.#core.faults.noteClamped(table.layout.pack(value, live.lanes, 0, live.blobs));
    } catch (thrown) {
      this.#core.faults.blame(table.spec.name, thrown);
      return undefined;
    }
    return live;
  }

  /** Returns `write.untouched`. After each new value from the server, it unpacks that value and packs it again. */
  #untouched(table: Table, write: Write): State {
    const { value: known, untouched } = write;
    if (write.isUntouchedKnown) return untouched;
    const { value } = this.#scratchFor(table);
    table.layout.unpack(value, known.lanes, 0, known.blobs, true);
    setState(untouched, known.lanes, 0, known.blobs);
    try {
      table.layout.pack(value, untouched.lanes, 0, untouched.blobs);
    } catch {
      // Unpacking has made two keys of a map equal. Packing the live value reports the same error.
    }
    write.isUntouchedKnown = true;
    return untouched;
  }

  #scratchFor(table: Table): Scratch {
    let scratch = this.#scratch.get(table);
    if (scratch === undefined) {
      scratch = { live: table.newState(), value: table.layout.create() };
      this.#scratch.set(table, scratch);
    }
    return scratch;
  }

  /** Puts a cell back to the server's last value, after a write that cannot be sent. */
  undo(cell: Cell, write: Write): void {
    cell.noteChange(write.value);
    write.setFromServer(cell);
    cell.load(cell.entity.isOwn);
  }

  /** Takes the server's state for a writable cell. */
  receive(cell: Cell, lanes: Int32Array, at: number, blobs: Blobs, isOwner: boolean, unpacked: unknown): void {
    cell.write ??= new Write(cell);
    const write = cell.write;
    // A handler may have written since the last sweep.
    if (!cell.isFresh && cell.mayWrite) this.#sweepCell(cell, write);
    write.lacksOwnerFields = !cell.entity.isOwn;
    if (isEcho(cell, write, lanes, at, blobs)) {
      setState(cell, lanes, at, blobs);
      return;
    }

    const isNews = cell.table.isSmoothed && (cell.isFresh || !cell.hasSameValue(write.value, lanes, at, blobs));
    if (isNews) beforeRemoteWrite(cell);
    cell.adopt(write.value, lanes, at, blobs, isOwner, unpacked);
    if (isNews) afterRemoteWrite(cell);
    write.setFromServer(cell);
  }
}

/** Reports whether a state only repeats something that this client wrote. The live value is then the same or newer. */
function isEcho(cell: Cell, write: Write, lanes: Int32Array, at: number, blobs: Blobs): boolean {
  const stamps = cell.table.valueLanes;
  const isOverridden = lanes[at + stamps + stampOverride] !== write.value.lanes[stamps + stampOverride];
  if (!write.isOwn || !cell.mayWrite || isOverridden) return false;
  if (!cell.table.isShared || lanes[at + stamps + stampWriter] === (cell.entity.core.local | 0)) return true;
  return sameLanes(cell.lanes, lanes, at, cell.lanes.length) && sameBlobs(cell.blobs, blobs, blobs.length);
}
