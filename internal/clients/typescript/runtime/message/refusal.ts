import { maxReason } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Reader } from "../wire/reader.ts";
import { cut } from "../wire/text.ts";
import type { Writer } from "../wire/writer.ts";

/** The most bytes in a refusal's code. */
const maxCode = 64;

/** Replaces control characters with spaces, so that a server's text cannot forge a line of a log. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, " ");
}

export function writeRefusal(writer: Writer, refusal: Refusal): Writer {
  writer.text(cut(refusal.code, maxCode));
  writer.text(cut(refusal.reason, maxReason));
  return writer;
}

/** Reads a refusal, which must be all that is left to read. */
export function readRefusal(reader: Reader): Refusal {
  const refusal = new Refusal(printable(reader.text(maxCode)), printable(reader.text(maxReason)));
  reader.finish();
  return refusal;
}
