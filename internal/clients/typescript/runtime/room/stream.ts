import { ByteQueue } from "../message/bytes.ts";
import { Inbox, pushMessage } from "../message/stream.ts";
import { Refusal, textOf } from "../protocol/refusal.ts";
import type { Conn } from "../transport/transport.ts";
import { encodeText } from "../wire/text.ts";
import { type ExchangeRequest, exchangeVersion, type Reply } from "./messages.ts";
import { parseReply } from "./parse.ts";

/** The most bytes in a reply. It fits a full page in which JSON must escape every character. */
const maxReply = 1 << 20;

/** Carries the exchange's messages on a connection to one server. */
export class ExchangeStream {
  readonly conn: Conn;
  readonly #inbox = new Inbox();

  constructor(conn: Conn) {
    this.conn = conn;
  }

  /** Sends a request, and then some bytes that are for the room. */
  send(request: ExchangeRequest, after: ArrayLike<number> = []): void {
    const json = JSON.stringify({ rooms: exchangeVersion, ...request });
    const bytes = pushMessage(new ByteQueue(), encodeText(json));
    bytes.push(after);
    this.conn.write(bytes.view());
  }

  /** Returns the next reply, if a whole one has arrived. It throws if the server has refused, or the stream is bad. */
  next(): Reply | undefined {
    let message = this.#inbox.next(maxReply);
    while (message === undefined && this.#fill()) message = this.#inbox.next(maxReply);
    return message && parseReply(message);
  }

  /** Returns the stream's bytes, starting with those that arrived together with the last reply. */
  receiveRest(): Uint8Array | undefined {
    const { input } = this.#inbox;
    if (input.size === 0) return this.conn.receive();
    const unread = input.view();
    input.discard(unread.length);
    return unread;
  }

  /** Keeps some of the bytes that have arrived, and reports whether there were any. */
  #fill(): boolean {
    try {
      const arrived = this.conn.receive();
      if (arrived) this.#inbox.input.push(arrived);
      return arrived !== undefined;
    } catch (thrown) {
      throw new Refusal("CONNECTION_LOST", textOf(thrown));
    }
  }
}
