// The port of subject.go, on a connection that plays back what the Go client received.

import { codeOf, describers, nameOf, rowOf } from "./describe.ts";
import type { Action, Header, Row, Update } from "./format.ts";
import * as net from "./net/index.ts";
import { isFiring, step } from "./step.ts";

const requestTimeout = 1500;

/** Gives a client the bytes of one update at a time, and keeps what the client sends. */
export class Playback implements net.Dialer, net.Conn {
  stream: Uint8Array | undefined;
  datagrams: Uint8Array[] = [];
  isCut = false;
  readonly written: Uint8Array[] = [];
  readonly sent: Uint8Array[] = [];

  dial(): net.Conn {
    return this;
  }

  receive(): Uint8Array | undefined {
    const stream = this.stream;
    this.stream = undefined;
    if (stream === undefined && this.isCut) throw new Error("the stream has ended");
    return stream;
  }

  receiveDatagram(): Uint8Array | undefined {
    return this.datagrams.shift();
  }

  sendDatagram(data: Uint8Array): void {
    this.sent.push(data.slice());
  }

  write(data: Uint8Array): boolean {
    this.written.push(data.slice());
    return true;
  }

  hangUp(last?: Uint8Array): void {
    if (last !== undefined) this.write(last);
  }
}

export class Subject {
  readonly client: net.Client;
  readonly playback = new Playback();
  readonly events: Row[] = [];
  readonly results: Row[] = [];
  readonly errors: Error[] = [];
  #pad: net.Pad = net.PadCodec.create();

  constructor(header: Header) {
    this.client = new net.Client(net.Protocol, {
      ...header,
      input: (world) => {
        for (const [e] of net.PadCommand.each(world)) net.PadCommand.set(e, this.#pad);
      },
      step: header.hasStep ? (world) => this.#step(world) : undefined,
      onRestore: (world) => this.#note("restore", world.tick),
      onError: (error) => {
        this.errors.push(error);
        this.#note("error", codeOf(error));
      },
    });
    net.HeroChannel.setSmoothing(this.client.world, { snap: header.snap });
    this.#watch(this.client.world);
    this.#handle(this.client.world);
  }

  #note(...words: (string | number)[]): void {
    this.events.push(rowOf(...words));
  }

  #step(world: net.World): void {
    for (const [e] of net.PadCommand.each(world)) {
      if (e.owner !== world.local || world.isReplaying || !net.PadCommand.pressed(e, isFiring)) continue;
      world.rewind(() => {
        for (const [target, pose] of net.PoseChannel.all(world)) {
          this.events.push({ ...rowOf("aim", nameOf(target)), numbers: [pose.pos.x] });
        }
      });
    }
    step(world);
  }

  #watch(world: net.World): void {
    world.watchEntities(
      (e) => this.#note("came", nameOf(e)),
      (e) => this.#note("went", nameOf(e)),
    );
    world.watchOwners((e, old, current) => this.#note("owner", nameOf(e), old, current));
    world.watchCorrections((c) => {
      const event = rowOf("correction", nameOf(c.entity), c.channel, c.tick, nameOf(c.cause), c.field);
      this.events.push({ ...event, numbers: [c.size, c.predicted, c.actual] });
    });
    for (const channel of describers) channel.watch(world, (row) => this.events.push(row));
  }

  #handle(world: net.World): void {
    net.TellRPC.handle(world, (call, { n }) => this.#note("tell", nameOf(call.entity), n));
    net.BangRPC.handle(world, (call, { n }) => this.#note("bang", nameOf(call.entity), n));
    net.QuizRPC.handle(world, (_call, { n }) => {
      if (n < 0) throw new net.Refusal("REFUSED", "too hard");
      return { n: 2 * n };
    });
    net.SurveyRPC.handle(world, (_call, survey, send) => {
      this.#note("survey", survey.n);
      for (let n = 0; n < survey.n; n++) send({ n });
    });
    new net.Log(net.TerrainRPC, net.DigRPC).follow(
      world,
      (e, { n }) => this.#note("terrain", nameOf(e), n),
      (e, { n }) => this.#note("dig", nameOf(e), n),
    );
  }

  #perform({ do: name, entity, n, request }: Action): void {
    const { client } = this;
    const { world } = client;
    const e = world.find(entity) as net.Entity;
    const noteResult = (result: Promise<number>): void => {
      void result.catch(codeOf).then((words) => this.results.push(rowOf(request, words)));
    };
    const moveToken = (): void => {
      (net.TokenChannel.get(e) as net.Token).x = n / 16;
    };
    const actions: Record<string, () => unknown> = {
      connect: () => client.connect(this.playback),
      close: () => client.close(),
      predictOwnOnly: () => Object.assign(world, { predictOwnOnly: n !== 0 }),
      say: () => net.SayRPC.send(world, { text: "é".repeat(n) }),
      sayAbout: () => net.SayRPC.sendAbout(e, { text: "" }),
      ping: () => net.PingRPC.send(world, { n }),
      ask: () => noteResult(net.AskRPC.call(world, { n }, { timeout: requestTimeout }).then((answer) => answer.n)),
      count: () => noteResult(net.CountRPC.call(world, { n }, (answer) => this.#note("count", answer.n))),
      requestOwnership: () => noteResult(e.requestOwnership().then(() => 0)),
      moveToken,
      teleportToken: () => {
        moveToken();
        e.teleport();
      },
      moveBoard: () => Object.assign(net.BoardChannel.get(e) as net.Board, { x: n / 16 }),
      vote: () => Object.assign(net.SignChannel.get(e) as net.Sign, { votes: n }),
      rename: () => Object.assign(net.LoadoutChannel.get(e) as net.Loadout, { name: `kit ${n}` }),
    };
    actions[name]();
  }

  /** Does an update's actions, and then updates the client with the update's bytes. */
  play({ actions = [], pad, now, received, isCut = false }: Update): void {
    const { playback } = this;
    this.#pad = pad;
    for (const action of actions) this.#perform(action);
    playback.stream = received.stream === undefined ? undefined : fromBase64(received.stream);
    playback.datagrams = (received.datagrams ?? []).map(fromBase64);
    playback.isCut = isCut;
    this.client.update(now);
  }
}

function fromBase64(text: string): Uint8Array {
  return new Uint8Array(Buffer.from(text, "base64"));
}
