// Plays against a server in lockstep. Each line of input is what arrives in one frame, and is answered with a line of
// what the client has sent. Usage: node puppet.ts CHANNEL FRAME_RATE

import { createInterface } from "node:readline";
import { FedConn, Player } from "./player.ts";
import { type ChannelName, decodePackets, type EncodedPackets } from "./recording.ts";

/** A connection that keeps what is sent. */
class KeepingConn extends FedConn {
  readonly #chunks: Buffer[] = [];
  readonly #datagrams: string[] = [];

  override sendDatagram(data: Uint8Array): void {
    this.#datagrams.push(Buffer.from(data).toString("base64"));
  }

  override write(data: Uint8Array): boolean {
    this.#chunks.push(Buffer.from(data));
    return true;
  }

  takeSent(): EncodedPackets {
    return { stream: Buffer.concat(this.#chunks.splice(0)).toString("base64"), datagrams: this.#datagrams.splice(0) };
  }
}

const conn = new KeepingConn();
const player = new Player(process.argv[2] as ChannelName, Number(process.argv[3]), conn);
for await (const line of createInterface({ input: process.stdin })) {
  player.frame(decodePackets(JSON.parse(line)));
  console.log(JSON.stringify(conn.takeSent()));
}
player.verify([]);
