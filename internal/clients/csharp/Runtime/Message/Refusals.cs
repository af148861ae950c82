#nullable enable

namespace Netgen.Internal
{
    using System;
    using System.Text;
    using Netgen.Wire;

    /// <summary>Writes and reads refusals.</summary>
    internal static class Refusals
    {
        /// <summary>The most bytes in a refusal's code.</summary>
        private const int MaxCode = 64;

        /// <summary>Replaces control characters with spaces, so that a server cannot forge a line of a log.</summary>
        public static string Printable(string text)
        {
            var printable = new StringBuilder(text.Length);
            foreach (char character in text) printable.Append(char.IsControl(character) ? ' ' : character);
            return printable.ToString();
        }

        public static ArraySegment<byte> Encode(Refusal refusal)
        {
            var writer = new Writer();
            writer.Text(Utf8Text.Cut(refusal.Code, MaxCode));
            writer.Text(Utf8Text.Cut(refusal.Reason, Limits.MaxReason));
            return writer.Bytes();
        }

        /// <summary>Reads a refusal, which must be all that is left to read.</summary>
        public static Refusal Read(Reader reader)
        {
            var refusal = new Refusal(Printable(reader.Text(MaxCode)), Printable(reader.Text(Limits.MaxReason)));
            reader.Finish();
            return refusal;
        }
    }
}
