#nullable enable

namespace Netgen.Wire
{
    using System;
    using System.Collections.Generic;

    /// <summary>
    /// Holds the encoded entries of a map while they are sorted. It is reused, because every update packs the maps of
    /// the channels that the client may write.
    /// </summary>
    internal sealed class MapEntries
    {
        /// <summary>Takes each entry's key and then its element.</summary>
        public readonly Writer Writer = new Writer();

        private readonly List<Entry> entries = new List<Entry>();

        // Making a delegate allocates, so each is made once.
        private readonly Comparison<Entry> byKey;
        private readonly Comparison<Entry> byBytes;

        public MapEntries()
        {
            byKey = CompareKeys;
            byBytes = (a, b) => Bytes(a.Start, a.Length).SequenceCompareTo(Bytes(b.Start, b.Length));
        }

        /// <summary>Pads the entry that has just been written, given the bit at which its key ended.</summary>
        public void EndEntry(int keyEnd)
        {
            Writer.Align();
            int start = entries.Count == 0 ? 0 : entries[^1].Start + entries[^1].Length;
            entries.Add(new Entry(start, Writer.BitLength / 8 - start, keyEnd - 8 * start));
        }

        /// <summary>Reports whether the keys of two entries have the same bits.</summary>
        public bool HasEqualKeys()
        {
            entries.Sort(byKey);
            for (int i = 1; i < entries.Count; i++)
            {
                if (CompareKeys(entries[i - 1], entries[i]) == 0) return true;
            }
            return false;
        }

        /// <summary>Writes the entries in the order of their bytes, and forgets them.</summary>
        public void MoveTo(Writer output)
        {
            entries.Sort(byBytes);
            foreach (Entry entry in entries) output.Raw(Bytes(entry.Start, entry.Length));
            entries.Clear();
            Writer.Reset();
        }

        private int CompareKeys(Entry a, Entry b)
        {
            if (a.KeyBits != b.KeyBits) return a.KeyBits - b.KeyBits;
            int wholeBytes = a.KeyBits / 8;
            int order = Bytes(a.Start, wholeBytes).SequenceCompareTo(Bytes(b.Start, wholeBytes));
            return order != 0 ? order : LastKeyBits(a) - LastKeyBits(b);
        }

        /// <summary>Returns the bits of a key that share a byte with the entry's element.</summary>
        private int LastKeyBits(Entry entry)
        {
            int mask = (1 << (entry.KeyBits % 8)) - 1;
            return mask == 0 ? 0 : Writer.Bytes()[entry.Start + entry.KeyBits / 8] & mask;
        }

        private ReadOnlySpan<byte> Bytes(int first, int count) => Writer.Bytes().AsSpan(first, count);

        /// <summary>The place of an entry among the writer's bytes, and the size of its key.</summary>
        private readonly struct Entry
        {
            public readonly int Start;
            public readonly int Length;
            public readonly int KeyBits;

            public Entry(int start, int length, int keyBits)
            {
                Start = start;
                Length = length;
                KeyBits = keyBits;
            }
        }
    }
}
