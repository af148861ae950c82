import { equal, fail, ok } from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Header, Update } from "./format.ts";

/** Returns the paths of the matches in the folder that NETGEN_MATCHES names. */
export function matchFiles(): string[] {
  const folder = process.env.NETGEN_MATCHES ?? fail("set NETGEN_MATCHES to a folder of matches");
  const names = readdirSync(folder);
  ok(names.length > 0, "the folder has no matches");
  return names.map((name) => join(folder, name));
}

export function readMatch(path: string): { header: Header; updates: Update[] } {
  const [first, ...lines] = readFileSync(path, "utf8").trimEnd().split("\n");
  const header: Header = JSON.parse(first);
  equal(header.format, 1);
  return { header, updates: lines.map((line) => JSON.parse(line)) };
}
