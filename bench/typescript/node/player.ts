import { channels, input, type Placed, step } from "./game.ts";
import { type Channel, Client, type Conn, Protocol } from "./net/index.ts";
import type { ChannelName, EntityState, Packets, Recording } from "./recording.ts";

/** A connection that is handed its packets, and that drops whatever is sent. */
export class FedConn implements Conn {
  #stream: Uint8Array | undefined;
  #datagrams: Uint8Array[] = [];
  #next = 0;

  feed({ stream, datagrams }: Packets): void {
    this.#stream = stream;
    this.#datagrams = datagrams;
    this.#next = 0;
  }

  receive(): Uint8Array | undefined {
    const stream = this.#stream;
    this.#stream = undefined;
    return stream;
  }

  receiveDatagram(): Uint8Array | undefined {
    return this.#next < this.#datagrams.length ? this.#datagrams[this.#next++] : undefined;
  }

  sendDatagram(_data: Uint8Array): void {}

  write(_data: Uint8Array): boolean {
    return true;
  }

  hangUp(): void {}
}

/** Half a step, and a little for rounding to a float32. */
const positionTolerance = 0.0011;
const angleTolerance = 0.051;

/** A real client, whose frames come at a steady rate in virtual time. So the same packets always have the same effect. */
export class Player {
  readonly client: Client;
  readonly channel: Channel<Placed>;
  readonly #conn: FedConn;
  readonly #frameTime: number;
  #frames = 0;
  #fault: Error | undefined;

  constructor(channel: ChannelName, frameRate: number, conn: FedConn = new FedConn()) {
    const onError = (error: Error): void => {
      this.#fault ??= error;
    };
    this.client = new Client(Protocol, channel === "runner" ? { onError, input, step } : { onError });
    this.channel = channels[channel];
    this.#conn = conn;
    this.#frameTime = 1000 / frameRate;
    this.client.connect({ dial: () => conn });
  }

  /** Returns a player who is ready for the first frame of a recording's scene. */
  static joined({ channel, tickRate, joining }: Recording): Player {
    const player = new Player(channel, tickRate);
    for (const packets of joining) player.frame(packets);
    return player;
  }

  frame(arrived: Packets): void {
    this.#conn.feed(arrived);
    this.client.update(this.#frames++ * this.#frameTime);
  }

  /** Throws if the client has had any fault, or if the last values that it received differ from a state. */
  verify(state: EntityState[]): void {
    const { client, channel } = this;
    const fault = this.#fault ?? client.error;
    if (fault !== undefined) throw fault;
    if (client.stats.late > 0) throw new Error("the client has skipped a datagram");
    for (const [id, x, y, z, yaw, pitch] of state) {
      const got = channel.latest(client.world.find(id));
      const isRight =
        got !== undefined &&
        [x, y, z].every((want, axis) => Math.abs(got.pos[axis] - want) <= positionTolerance) &&
        isSameAngle(got.yaw ?? yaw, yaw) &&
        isSameAngle(got.pitch ?? pitch, pitch);
      if (!isRight) throw new Error(`entity ${id} is ${JSON.stringify(got)}, and not at ${[x, y, z, yaw, pitch]}`);
    }
  }
}

function isSameAngle(a: number, b: number): boolean {
  const turns = (a - b) / 360;
  return 360 * Math.abs(turns - Math.round(turns)) <= angleTolerance;
}
