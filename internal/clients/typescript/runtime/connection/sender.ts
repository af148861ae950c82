import { ByteQueue } from "../message/bytes.ts";
import { maxRecent } from "../message/commands.ts";
import { FrameQueue, noticeFrame, rollbacksNumber } from "../message/frame.ts";
import { writeHello } from "../message/handshake.ts";
import { pushGoodbye, pushMessage } from "../message/stream.ts";
import { maxClientMessage, maxPayload, maxQueue, maxUnreliable } from "../protocol/limits.ts";
import type { Link } from "../rpc/link.ts";
import { cut } from "../wire/text.ts";
import { Writer } from "../wire/writer.ts";
import type { Connection } from "./connection.ts";
import { DatagramWriter } from "./datagram_writer.ts";
import { CommandSender } from "./send_commands.ts";
import { SendSchedule } from "./send_schedule.ts";
import { WriteSender } from "./send_writes.ts";

/** The least time between two reports of the client's rollbacks. */
const rollbackReportInterval = 1000;
/** The most bytes in the name of the field in such a report. */
const maxFieldPath = 128;
/** The most bytes of frames in one datagram: the largest unreliable payload, and its header. */
const maxDatagramFrames = maxUnreliable + 40;
/** The most bytes that are offered to the stream at once, so that a large message goes as the stream has room. */
const maxWrite = 32 << 10;

/** Writes all that a client sends on one connection. */
export class Sender {
  readonly schedule: SendSchedule;
  /** The reliable writes and calls whose order is settled. A call comes only after the writes made before it. */
  readonly ordered = new FrameQueue();
  /** Whether `ordered` is too long to take more. New writes then wait and are merged, and calls wait behind them. */
  isBackedUp = false;
  /** Whether unreliable calls must go in this update, even if it is no turn, because there is no send rate. */
  hasUrgentCalls = false;
  /** Whether the player is leaving, so that there will be no later chance to send anything. */
  isLeaving = false;

  readonly #connection: Connection;
  /** The stream's bytes that the transport has had no room for. */
  readonly #outbox = new ByteQueue();
  readonly #datagram: DatagramWriter;
  readonly #commands: CommandSender;
  readonly #writes: WriteSender;
  /** The number of rollbacks that the server was last told of, and when. */
  #reportedRollbacks = 0;
  #reportedAt = Number.NEGATIVE_INFINITY;

  /** Sends the hello. */
  constructor(connection: Connection, token: string) {
    this.#connection = connection;
    this.schedule = new SendSchedule(connection.config.sendRate ?? 0);
    this.#datagram = new DatagramWriter(connection);
    this.#commands = new CommandSender(connection, this.#datagram);
    this.#writes = new WriteSender(connection);
    pushMessage(this.#outbox, writeHello(connection.core.protocol, token));
    this.#flush();
  }

  /**
   * Reports whether this update is a turn to send, given how many ticks it has run. It may send the commands at once.
   */
  start(newTicks: number): boolean {
    const { schedule } = this;
    const { simulation, core } = this.#connection;
    const { ticks } = simulation;
    const runLength = this.#commands.shortestRun();
    schedule.unsentTicks += newTicks;
    ticks.expectedHold = ticks.ticks(schedule.longestHold(ticks.duration(1), runLength || maxRecent));

    if (schedule.hasRate) {
      // Send early if another update like this one would leave more commands than fit in a datagram.
      const isFull = runLength > 0 && newTicks > 0 && schedule.unsentTicks + newTicks > runLength;
      return isFull || (schedule.unsentTicks > 0 && schedule.rateAllows(core.clock.uptime));
    }
    // An acknowledgement waits for the next tick only if that tick is likely to send a datagram anyway.
    if (newTicks === 0) return !schedule.expectsCommands && !schedule.expectsFrames;

    schedule.expectsCommands = runLength > 0 && ticks.isSynced;
    if (schedule.expectsCommands && !schedule.expectsFrames) {
      // Nothing is likely to share the commands' datagram, so send the commands now, before the game's watchers run.
      this.#commands.write(schedule);
      this.#datagram.end();
      this.#takeTurn();
    }
    schedule.expectsFrames = false;
    return true;
  }

  /** Is the last step of an update. If that is no turn, it sends only calls, or nothing if there is a send rate. */
  finish(isTurn: boolean, hasTicked: boolean): void {
    const { link, source, counts } = this.#connection;
    const sentBefore = counts.bytesSent;
    if (link !== undefined && source !== undefined) {
      this.hasUrgentCalls = !this.schedule.hasRate && link.unreliable.size > 0;
      this.isBackedUp = this.ordered.size > maxPayload;
      this.#writes.queueAll(source.writes, link, hasTicked, isTurn);
      this.#reportRollbacks(link);
      if (!this.isBackedUp && link.reliable.size > 0) this.ordered.push(link.reliable.take(maxClientMessage));
      if (isTurn) this.#commands.write(this.schedule);
      if (isTurn || this.hasUrgentCalls) this.#sendUnreliable(link);
    }
    if (isTurn || !this.schedule.hasRate) this.#sendOrdered();
    if (isTurn) this.acknowledge();
    // The turn counts as used only if something was sent. Otherwise the next data can be sent without waiting.
    if (isTurn && counts.bytesSent > sentBefore) this.#takeTurn();
  }

  #takeTurn(): void {
    this.schedule.takeTurn(this.#connection.core.clock.uptime);
    this.#connection.simulation.ticks.noteSent();
  }

  /** Sends the datagrams that are waiting, and returns the rest of the stream, which ends with a goodbye. */
  farewell(): Uint8Array {
    const { link, source } = this.#connection;
    this.isLeaving = true;
    this.isBackedUp = false;
    if (link !== undefined && source !== undefined) {
      this.#writes.queueAll(source.writes, link, false, true);
      this.#commands.write(this.schedule);
      this.#sendUnreliable(link);
      this.ordered.push(link.reliable.take(link.reliable.size));
    }
    while (this.ordered.size > 0) pushMessage(this.#outbox, this.ordered.take(maxClientMessage));
    pushGoodbye(this.#outbox);
    return this.#outbox.view();
  }

  /** Sends a datagram if anything has arrived that the server has not been told of. */
  acknowledge(): void {
    const { source, receiver } = this.#connection;
    if (source?.acks.hasNews(receiver.inbox.read)) this.#datagram.send();
  }

  /** Sends the unreliable frames that are waiting, and any datagram that has been begun. */
  #sendUnreliable({ unreliable }: Link): void {
    while (unreliable.size > 0) {
      this.#datagram.send(unreliable.take(maxDatagramFrames));
      this.schedule.expectsFrames = true;
    }
    this.#datagram.end();
  }

  /** Writes as many of the waiting reliable frames as the stream has room for. */
  #sendOrdered(): void {
    while (this.#flush() && this.ordered.size > 0) pushMessage(this.#outbox, this.ordered.take(maxClientMessage));
  }

  /** Writes as much of the outbox as the stream has room for, and reports whether that was all of it. */
  #flush(): boolean {
    const { transport, counts } = this.#connection;
    while (this.#outbox.size > 0) {
      const bytes = this.#outbox.view().subarray(0, maxWrite);
      if (!transport.write(bytes)) return false;
      this.#outbox.discard(bytes.length);
      counts.bytesSent += bytes.length;
    }
    return true;
  }

  /** Tells the server how many rollbacks the client has had, and the largest correction, for the server's inspector. */
  #reportRollbacks(link: Link): void {
    const { rollbacks, corrections } = this.#connection.simulation.reconciler;
    const now = link.core.clock.uptime;
    const largest = corrections.largest;
    const hasNews = largest !== undefined || rollbacks !== this.#reportedRollbacks;
    if (!hasNews || now - this.#reportedAt < rollbackReportInterval || link.reliable.size >= maxQueue) return;
    this.#reportedRollbacks = rollbacks;
    this.#reportedAt = now;
    corrections.largest = undefined;

    const payload = new Writer();
    if (largest !== undefined) {
      payload.bits(new Uint32Array(Float32Array.of(largest.size).buffer)[0], 32);
      payload.text(cut(largest.field, maxFieldPath));
    }
    link.reliable.pushFrame(noticeFrame, rollbacksNumber, 0, rollbacks, payload.bytes());
  }
}
