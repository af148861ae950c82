import type { TableSpec } from "../entity/table.ts";
import type { MethodSpec } from "../rpc/method.ts";
import { encodeText } from "../wire/text.ts";

/** Names one package of a protocol, at the version that it was generated from. */
export interface Identity {
  name: string;
  major?: number;
  minor?: number;
  /** The layout hash of that version, in hexadecimal. */
  hash: string;
  /** The layout hash of the first minor version, if that is another. It orders packages that share a name. */
  firstHash?: string;
}

/** A channel, a command or an RPC. */
export interface Member {
  /** Adds the member to the package that is being defined. Only `definePackage` calls it. */
  join(to: Package): void;
}

/** One package of a protocol. */
export interface Package extends Identity {
  tables: TableSpec[];
  methods: MethodSpec[];
}

/** All the channels and RPCs of a game. The generator declares it as `Protocol`. */
export interface Protocol {
  readonly packages: readonly Package[];
}

/** Returns the protocol of one package. Only generated code calls it. */
export function definePackage(identity: Identity, members: Member[]): Protocol {
  const defined: Package = { ...identity, tables: [], methods: [] };
  for (const member of members) member.join(defined);
  return { packages: [defined] };
}

/** Returns a protocol that has the packages of all the given protocols. The server must compose the same ones. */
export function compose(...protocols: Protocol[]): Protocol {
  const packages = [...new Set(protocols.flatMap((protocol) => protocol.packages))];
  const firstHash = (p: Package): string => p.firstHash ?? p.hash;
  return {
    packages: packages.sort((a, b) => compareNames(a.name, b.name) || compareNames(firstHash(a), firstHash(b))),
  };
}

/** Orders two names by their code points, as Go does. JavaScript's own order differs for a few characters. */
export function compareNames(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** Returns the `Entity.prefab` of the entities that the server spawns from the prefab with this name. */
export function prefabId(name: string): number {
  // Go lowers each character on its own, and so never makes a final sigma or two characters out of one.
  const lowered = Array.from(name, (character) => [...character.toLowerCase()][0]).join("");
  let hash = 0x811c9dc5; // This is FNV-1a.
  for (const byte of encodeText(lowered)) hash = Math.imul(hash ^ byte, 0x01000193);
  return hash >>> 0 || 1;
}
