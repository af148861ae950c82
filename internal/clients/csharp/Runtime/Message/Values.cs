#nullable enable

namespace Netgen.Internal
{
    using System;
    using Netgen.Wire;

    /// <summary>
    /// Reads the parts of a server's messages. A value travels as a delta from up to three baselines.
    /// </summary>
    internal static class Values
    {
        /// <summary>
        /// Reads a channel's stamps and delta into a state that starts as a copy of the newer baseline.
        /// </summary>
        public static void ReadChannel(
            Reader reader, Table table, Span<int> lanes, Span<byte[]> blobs, in Baseline baseline, bool isOwner)
        {
            if (table.IsWritable && (table.IsShared || isOwner) && reader.Bool())
            {
                for (int i = table.ValueLanes; i < lanes.Length; i++)
                {
                    long change = reader.Int();
                    if (change is < int.MinValue or > int.MaxValue) throw new WireException("a stamp is too large");
                    lanes[i] = unchecked(lanes[i] + (int)change);
                }
            }
            if (table.IsCommand) return;
            table.Layout.Wire.Decode(reader, lanes.Slice(0, table.ValueLanes), blobs, baseline, isOwner);
        }

        /// <summary>Reads a count, and refuses it unless it is less than a limit that needs a long.</summary>
        public static long ReadBelow(Reader reader, long limit)
        {
            long count = reader.Count();
            return count < limit ? count : throw new WireException("a count is too large");
        }

        /// <summary>Reads the next number of a list of gaps, which must be below a limit. The end gives -1.</summary>
        public static int ReadNext(Reader reader, int previous, int limit)
        {
            int gap = reader.Below(limit - previous);
            return gap == 0 ? -1 : previous + gap;
        }

        /// <summary>Reads the ID of an entity's parent, or 0 if it has none.</summary>
        public static long ReadParent(Reader reader, long child) => reader.Bool() ? child + reader.Int() : 0;

        /// <summary>Reads a count of bytes and then those bytes. A count of 0 is followed by no padding.</summary>
        public static ArraySegment<byte> ReadSized(Reader reader)
        {
            long size = reader.Count();
            return size == 0 ? ArraySegment<byte>.Empty : reader.Raw(size);
        }
    }
}
