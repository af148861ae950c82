// The serial form of the values that are runs of bytes: strings, byte slices and custom values.

import type { Reader } from "./reader.ts";
import { Bounded, type Serial } from "./serial.ts";
import { encodeText } from "./text.ts";
import type { Writer } from "./writer.ts";

/** A string. Its limit counts bytes of UTF-8. */
export class Text extends Bounded implements Serial<string> {
  write(writer: Writer, value: string): void {
    const bytes = encodeText(value);
    this.writeLength(writer, bytes.length, 0);
    writer.raw(bytes);
  }

  read(reader: Reader): string {
    return reader.text(this.maxLength);
  }

  check(value: string): void {
    this.checkLength(encodeText(value).length);
  }
}

/** A byte slice. */
export class Bytes extends Bounded implements Serial<Uint8Array | null> {
  write(writer: Writer, value: Uint8Array | null): void {
    this.writeLength(writer, value ? value.length : -1, 1);
    if (value) writer.raw(value);
  }

  read(reader: Reader): Uint8Array | null {
    const length = this.readLength(reader, 1);
    return length < 0 ? null : new Uint8Array(reader.raw(length));
  }

  check(value: Uint8Array | null): void {
    this.checkLength(value ? value.length : 0);
  }
}

/** The bytes of a Go `MarshalBinary` method. Only the Go type knows which bytes are valid. */
export class Custom extends Bounded implements Serial<Uint8Array> {
  write(writer: Writer, value: Uint8Array): void {
    this.writeLength(writer, value.length, 0);
    writer.raw(value);
  }

  read(reader: Reader): Uint8Array {
    return new Uint8Array(reader.raw(this.readLength(reader, 0)));
  }

  check(value: Uint8Array): void {
    this.checkLength(value.length);
  }
}
