// Converts between strings and UTF-8, in which the length of every text is counted.

const encoder = new TextEncoder();
// A byte order mark is an ordinary character to Go, so the decoder must keep it.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Encodes a string as UTF-8. Each lone surrogate becomes U+FFFD. */
export function encodeText(text: string): Uint8Array {
  return encoder.encode(text);
}

/**
 * Decodes UTF-8. Each invalid sequence becomes U+FFFD, because a Go string may hold any bytes. That can lengthen the
 * text, so it is then cut to `limit` bytes, which lets the game send it again.
 */
export function decodeText(bytes: Uint8Array, limit: number): string {
  const text = decoder.decode(bytes);
  return text.includes("\ufffd") ? cut(text, limit) : text;
}

/** Returns the start of a text, in at most `limit` bytes of UTF-8. */
export function cut(text: string, limit: number): string {
  // No UTF-16 unit takes more than 3 bytes.
  if (3 * text.length <= limit) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(limit)).read);
}
