// The serial form, in which the parts of a value follow one another with no baseline. A blob holds this form, which
// docs/wire.md defines under "Blobs".

import { FieldError } from "./errors.ts";
import type { Reader } from "./reader.ts";
import type { Writer } from "./writer.ts";

/** Writes, reads and checks the values of one field, or of a part of one. */
export interface Serial<T = unknown> {
  /** Clamps each number that is out of range, and throws a `FieldError` for any other value that cannot be sent. */
  write(writer: Writer, value: T): void;
  /** Allocates only for the bits that it has read, so a false count ends in a `WireError` and costs little. */
  read(reader: Reader): T;
  /** Throws a `FieldError` unless the value obeys its tags. */
  check(value: T): void;
}

/** Throws a `FieldError` if a length is above its limit, or is zero in a field with the tag nonzero. */
export function checkLength(field: string, length: number, maxLength: number, isNonzero?: boolean): void {
  if (length > maxLength) throw new FieldError(field, `longer than its len: ${length}, and len=${maxLength}`);
  if (isNonzero && !length) throw new FieldError(field, "must not be zero");
}

/** What the types of variable size have in common. */
export abstract class Bounded {
  /** The field as Go names it. */
  readonly #field: string;
  protected readonly maxLength: number;
  readonly #isNonzero: boolean | undefined;

  constructor(field: string, maxLength: number, isNonzero?: boolean) {
    this.#field = field;
    this.maxLength = maxLength;
    this.#isNonzero = isNonzero;
  }

  protected refuse(cause: string): never {
    throw new FieldError(this.#field, cause);
  }

  protected checkLength(length: number): void {
    checkLength(this.#field, length, this.maxLength, this.#isNonzero);
  }

  /** Writes a length plus `bias`. A type that can be nil has a bias of 1, and gives nil the length -1. */
  protected writeLength(writer: Writer, length: number, bias: number): void {
    checkLength(this.#field, length, this.maxLength);
    writer.count(length + bias);
  }

  protected readLength(reader: Reader, bias: number): number {
    return reader.below(this.maxLength + bias + 1) - bias;
  }
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  // States share their blobs, so most equal blobs are the same object.
  if (a === b) return true;
  let i = a.length;
  if (i !== b.length) return false;
  while (i > 0 && a[i - 1] === b[i - 1]) i--;
  return i === 0;
}
