// The scratch memory through which a struct's fields pass on their way to and from lanes.
//
// Each number or blob of a struct has a slot, in declaration order. One generated function copies the fields to their
// slots (gather) or back (scatter), and the rest of this folder works only on slots. So no code needs reflection.

#nullable enable

namespace Netgen.Wire
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using System.Text;

    /// <summary>Passes each field of a value through one of the methods of <see cref="Slots"/>, in order.</summary>
    internal delegate void Transfer<T>(Slots slots, ref T value);

    /// <summary>
    /// A stack of slots. Each thread has its own. A method named Move takes a field, and returns the field's new value:
    /// the same value in a gather, and the slot's value in a scatter.
    /// </summary>
    internal sealed class Slots
    {
        /// <summary>The most values in an array that is generated as a struct. A huge array is a C# array.</summary>
        public const int MaxValuesInPlace = 1024;

        /// <summary>The slots of numbers. A float is held as its bits. The array is replaced when it grows.</summary>
        public long[] Numbers = new long[64];

        /// <summary>The slots of blobs, in which null stands for the zero value.</summary>
        public object?[] Values = new object?[64];

        /// <summary>The first field that has been clamped since <see cref="Begin"/>.</summary>
        public string? Clamped;

        public readonly Reader BlobReader = new Reader();
        public readonly Writer BlobWriter = new Writer();

        /// <summary>The idle buffers for writing maps. A map inside a map needs a second one.</summary>
        public readonly Stack<MapEntries> SpareEntries = new Stack<MapEntries>();

        [ThreadStatic]
        private static Slots? ofThread;

        /// <summary>The number of slots that are in use.</summary>
        private int top;

        /// <summary>The slot of the next field in a gather or a scatter.</summary>
        private int next;
        private bool isScatter;

        /// <summary>The first huge array of the wrong length since <see cref="Begin"/>, and its right length.</summary>
        private (string Name, int Length)? misfit;

        /// <summary>Empties this thread's stack, and returns it with a number of slots pushed.</summary>
        public static Slots Begin(int count)
        {
            Slots slots = ofThread ??= new Slots();
            slots.top = 0;
            slots.Clamped = null;
            slots.misfit = null;
            slots.Push(count);
            return slots;
        }

        /// <summary>Reserves slots, and returns the first.</summary>
        public int Push(int count)
        {
            top += count;
            if (top > Numbers.Length)
            {
                Array.Resize(ref Numbers, 2 * top);
                Array.Resize(ref Values, 2 * top);
            }
            return top - count;
        }

        public void Pop(int count) => top -= count;

        /// <summary>Throws if a huge array of the wrong length has been gathered since <see cref="Begin"/>.</summary>
        public void CheckHugeArrays()
        {
            if (misfit is var (name, length))
            {
                throw new FieldException(name, FormattableString.Invariant($"must have {length} elements"));
            }
        }

        /// <summary>Copies a value to the slots that start at first.</summary>
        public void Gather<T>(Transfer<T> transfer, T value, int first)
        {
            next = first;
            isScatter = false;
            transfer(this, ref value);
        }

        /// <summary>Copies the slots that start at first to a value.</summary>
        public void Scatter<T>(Transfer<T> transfer, ref T value, int first)
        {
            next = first;
            isScatter = true;
            transfer(this, ref value);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public long Move(long value) => isScatter ? Numbers[next++] : Numbers[next++] = value;

        public ulong Move(ulong value) => (ulong)Move((long)value);

        public int Move(int value) => (int)Move((long)value);

        public uint Move(uint value) => (uint)Move((long)value);

        public short Move(short value) => (short)Move((long)value);

        public ushort Move(ushort value) => (ushort)Move((long)value);

        public sbyte Move(sbyte value) => (sbyte)Move((long)value);

        public byte Move(byte value) => (byte)Move((long)value);

        public bool Move(bool value) => Move(value ? 1L : 0L) != 0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public float Move(float value) => BitConverter.Int32BitsToSingle(Move(BitConverter.SingleToInt32Bits(value)));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public double Move(double value) => BitConverter.Int64BitsToDouble(Move(BitConverter.DoubleToInt64Bits(value)));

        public string Move(string? value) => MoveBlob(value) ?? "";

        public CustomValue Move(CustomValue value) => CustomValue.Wrap(MoveBlob(value.Data));

        public Timestamp Move(Timestamp value) => Timestamp.Wrap(MoveBlob(value.Data));

        /// <summary>Moves a value whose zero is null.</summary>
        public T MoveBlob<T>(T value)
        {
            if (isScatter)
            {
                return (T)Values[next++]!;
            }
            Values[next++] = value;
            return value;
        }

        /// <summary>
        /// Moves a huge array, for which null stands for all zeros. A scatter makes a new array. A gather pads or cuts
        /// an array of the wrong length, so that copying and comparing a game's value never throw.
        /// </summary>
        public T[]? MoveHuge<T>(T[]? elements, string name, int length, Transfer<T> transfer)
        {
            if (isScatter)
            {
                elements = new T[length];
                for (int i = 0; i < length; i++)
                {
                    transfer(this, ref elements[i]);
                }
                return elements;
            }
            if (elements != null && elements.Length != length)
            {
                misfit ??= (name, length);
            }
            for (int i = 0; i < length; i++)
            {
                T copy = i < elements?.Length ? elements[i] : default!;
                transfer(this, ref copy);
            }
            return elements;
        }

        /// <summary>
        /// Moves an inline string, which takes one slot for its length and one for each byte that it has room for. A
        /// scatter allocates only if the string has changed.
        /// </summary>
        public string MoveInline(string? text, int capacity)
        {
            text ??= "";
            Span<long> slots = Numbers.AsSpan(next, 1 + capacity);
            next += slots.Length;
            Span<byte> bytes = stackalloc byte[capacity];
            int length = Encoding.UTF8.GetByteCount(text);
            if (length > 0 && length <= capacity)
            {
                Encoding.UTF8.GetBytes(text.AsSpan(), bytes);
            }
            if (!isScatter)
            {
                slots[0] = length;
                for (int i = 0; i < capacity; i++)
                {
                    slots[1 + i] = bytes[i];
                }
                return text;
            }
            // The slots cannot hold a string that is too long, so that string stays as it is.
            if (slots[0] > capacity)
            {
                return text;
            }
            bool isSame = slots[0] == length;
            for (int i = 0; i < slots[0]; i++)
            {
                isSame &= bytes[i] == slots[1 + i];
                bytes[i] = (byte)slots[1 + i];
            }
            return isSame ? text : Utf8Text.Decode(bytes.Slice(0, (int)slots[0]), capacity);
        }

        /// <summary>
        /// Moves an inline slice, which takes one slot for its length and then stride slots for each element that it
        /// has room for. A gather skips the slots of the unused elements. A scatter makes a new array.
        /// </summary>
        public T[]? MoveInline<T>(T[]? elements, int capacity, int stride, Transfer<T> transfer)
        {
            int end = next + 1 + capacity * stride;
            int length = Move(elements == null ? 0 : elements.Length + 1) - 1;
            if (isScatter && length <= capacity)
            {
                elements = length < 0 ? null : length == 0 ? Array.Empty<T>() : new T[length];
                for (int i = 0; i < length; i++)
                {
                    transfer(this, ref elements![i]);
                }
            }
            for (int i = 0; !isScatter && i < Math.Min(length, capacity); i++)
            {
                T copy = elements![i];
                transfer(this, ref copy);
            }
            next = end;
            return elements;
        }
    }
}
