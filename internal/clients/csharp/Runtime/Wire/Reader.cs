#nullable enable

namespace Netgen.Wire
{
    using System;
    using System.Buffers.Binary;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// Reads the numbers of docs/wire.md from bytes, least significant bit first. Every failure throws a
    /// <see cref="WireException"/>.
    /// </summary>
    internal sealed class Reader
    {
        /// <summary>
        /// How many bytes of blobs edits may still make. It is -1 if blobs are plain texts, and otherwise each changed
        /// blob starts with the bit that says whether edits follow.
        /// </summary>
        public int EditRoom = -1;

        /// <summary>The position of the next bit, counted from the start of the array.</summary>
        public int Position;

        /// <summary>The most bits that one call of <see cref="Peek"/> is sure to return.</summary>
        private const int PeekBits = 56;

        private byte[] bytes = Array.Empty<byte>();

        /// <summary>The position after the last bit of the input.</summary>
        private int end;

        /// <summary>The number of bits that are left.</summary>
        public int Remaining => end - Position;

        /// <summary>Starts to read some bytes. A whole array converts to a segment.</summary>
        public Reader Reset(ArraySegment<byte> input)
        {
            if (input.Offset + input.Count > (int.MaxValue >> 3) - 64)
            {
                throw new WireException("it is too long");
            }
            bytes = input.Array ?? Array.Empty<byte>();
            Position = 8 * input.Offset;
            end = 8 * (input.Offset + input.Count);
            EditRoom = -1;
            return this;
        }

        /// <summary>Returns at least 56 bits without consuming them. Bits beyond the input have no meaning.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ulong Peek()
        {
            byte[] input = bytes;
            int at = Position >> 3;
            ulong word = at <= input.Length - 8
                ? BinaryPrimitives.ReadUInt64LittleEndian(new ReadOnlySpan<byte>(input, at, 8))
                : LastWord(at);
            return word >> (Position & 7);
        }

        /// <summary>Consumes bits that <see cref="Peek"/> has returned.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Skip(int n)
        {
            Position += n;
            if (Position > end)
            {
                EndsEarly();
            }
        }

        /// <summary>Reads up to 32 bits as a lane holds them, so 32 bits may give a negative result.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int Word(int n) => unchecked((int)Take(n));

        /// <summary>Reads an unsigned number of up to 64 bits.</summary>
        public ulong Bits(int n) => n <= PeekBits ? Take(n) : Take(32) | (Take(n - 32) << 32);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Bool() => Take(1) != 0;

        /// <summary>Reads a count, and refuses one that a long cannot hold.</summary>
        public long Count()
        {
            int size = Bit.TrailingZeros(Peek());
            if (2 * size < PeekBits)
            {
                return (long)(Take(2 * size + 1) >> (size + 1)) + (1L << size) - 1;
            }
            size = 0;
            while (!Bool())
            {
                size++;
                if (size > 62)
                {
                    throw new WireException("a number is too wide");
                }
            }
            return (long)Bits(size) + ((1L << size) - 1);
        }

        /// <summary>Reads a count, and refuses it unless it is less than a limit.</summary>
        public int Below(int limit)
        {
            long count = Count();
            return count < limit ? (int)count : throw new WireException("a count is too large");
        }

        /// <summary>Reads a signed number.</summary>
        public long Int()
        {
            Vector(1, out long value, out _, out _);
            return value;
        }

        /// <summary>Reads a vector of one to three residuals. The residuals beyond the count are zero.</summary>
        public void Vector(int count, out long x, out long y, out long z)
        {
            // The whole header is within one peek, and so are nearly all vectors. This is the hottest code of a client.
            ulong next = Peek();
            int header = (int)(next & 0xffff);
            int widthClass = header & 3;
            if (widthClass == 0)
            {
                x = y = z = 0;
                Skip(2);
                return;
            }
            int used = widthClass == 3 ? 5 : 4;
            int width = 4 * widthClass - 3 + ((header & ((1 << used) - 1)) >> 2);
            if (width > 15)
            {
                width = 1 + ((header >> used) & 63);
                used += 6;
            }
            int omitted = 0;
            if (count > 2)
            {
                omitted = (header >> used) & 3;
                used += 2;
            }
            if (used + count * width > PeekBits)
            {
                Skip(used);
                x = omitted != 1 ? Residual(width) : 0;
                y = omitted != 2 && count > 1 ? Residual(width) : 0;
                z = omitted != 3 && count > 2 ? Residual(width) : 0;
                return;
            }
            x = omitted != 1 ? Residual(next, ref used, width) : 0;
            y = omitted != 2 && count > 1 ? Residual(next, ref used, width) : 0;
            z = omitted != 3 && count > 2 ? Residual(next, ref used, width) : 0;
            Skip(used);
        }

        /// <summary>Reads a number of 1 to 64 bits to which half of its range was added.</summary>
        public long Residual(int width) => unchecked((long)Bits(width) - (1L << (width - 1)));

        /// <summary>Skips to the next byte boundary, and refuses padding that is not zero.</summary>
        public void Align()
        {
            if (Take(-Position & 7) != 0)
            {
                throw new WireException("padding is not zero");
            }
        }

        /// <summary>Aligns, and returns a view of the next n bytes.</summary>
        public ArraySegment<byte> Raw(long n)
        {
            Align();
            if (n < 0 || n > Remaining >> 3)
            {
                EndsEarly();
            }
            var view = new ArraySegment<byte>(bytes, Position >> 3, (int)n);
            Position += 8 * view.Count;
            return view;
        }

        /// <summary>Reads a text of at most maxBytes bytes.</summary>
        public string Text(int maxBytes)
        {
            long length = Count();
            return length <= maxBytes
                ? Utf8Text.Decode(Raw(length), maxBytes)
                : throw new WireException("a count is too large");
        }

        /// <summary>Aligns, and returns a view of all the bytes that are left.</summary>
        public ArraySegment<byte> Rest() => Raw(Remaining >> 3);

        /// <summary>Reports whether anything but padding is left.</summary>
        public bool More() => Remaining > 7 || (Peek() & ((1UL << Remaining) - 1)) != 0;

        /// <summary>Throws unless only padding is left.</summary>
        public void Finish()
        {
            if (More())
            {
                throw new WireException("it has data after its end");
            }
        }

        private static void EndsEarly() => throw new WireException("it ends early");

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static long Residual(ulong peeked, ref int used, int width)
        {
            long residual = (long)((peeked >> used) & ((1UL << width) - 1)) - (1L << (width - 1));
            used += width;
            return residual;
        }

        /// <summary>Reads up to 56 bits.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ulong Take(int n)
        {
            ulong value = Peek() & ((1UL << n) - 1);
            Skip(n);
            return value;
        }

        /// <summary>Returns the last seven or fewer bytes of the array.</summary>
        private ulong LastWord(int at)
        {
            ulong word = 0;
            for (int i = bytes.Length - 1; i >= at; i--)
            {
                word = (word << 8) | bytes[i];
            }
            return word;
        }
    }
}
