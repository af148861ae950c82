#nullable enable

namespace Netgen.Wire
{
    using System;
    using System.Text;

    /// <summary>Keeps strings within their limits, which count bytes of UTF-8.</summary>
    internal static class Utf8Text
    {
        /// <summary>
        /// Decodes UTF-8. Each invalid sequence becomes U+FFFD, because a Go string may hold any bytes. That can
        /// lengthen the text, so it is then cut to a limit, which lets the game send it again.
        /// </summary>
        public static string Decode(ReadOnlySpan<byte> bytes, int limit) => Cut(Encoding.UTF8.GetString(bytes), limit);

        /// <summary>Returns the start of a text, in at most <paramref name="limit"/> bytes of UTF-8.</summary>
        public static string Cut(string text, int limit)
        {
            if (Encoding.UTF8.GetByteCount(text) <= limit) return text;
            byte[] bytes = Encoding.UTF8.GetBytes(text);
            while ((bytes[limit] & 0xc0) == 0x80) limit--; // This byte continues a character.
            return Encoding.UTF8.GetString(bytes, 0, limit);
        }
    }
}
