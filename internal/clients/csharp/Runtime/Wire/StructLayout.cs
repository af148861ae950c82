#nullable enable

namespace Netgen.Wire
{
    using System;

    /// <summary>The layout of a generated struct, which works from the tables that the generator gives it.</summary>
    internal sealed partial class StructLayout<T> : Layout<T>
        where T : struct
    {
        private readonly Transfer<T> transfer;
        private readonly FieldTable whole;
        private readonly FieldTable publicFields;

        /// <summary>The number of slots in a value.</summary>
        private readonly int size;

        /// <summary>A size in bytes that no valid blob of the struct exceeds.</summary>
        private readonly int maxBlob;

        /// <summary>The slots of unused inline elements, or null if the struct has no inline slices.</summary>
        private readonly long[]? padding;

        /// <summary>Takes the group of the public fields, and then any group of owner-only fields.</summary>
        public StructLayout(
            string name, int maxBits, int maxBlob, bool usesFar, Transfer<T> transfer, params FieldGroup[] groups)
        {
            this.transfer = transfer;
            this.maxBlob = maxBlob;
            whole = new FieldTable(groups);
            publicFields = groups.Length > 1 ? new FieldTable(groups.AsSpan(0, 1)) : whole;
            size = whole.Size;
            padding = Array.Exists(whole.Inlines, inline => inline.Field.IsSlice) ? whole.Padding() : null;
            paths = Array.ConvertAll(whole.Exact, number => name + "." + number.Field.Name);
            Name = name;
            MaxBits = maxBits;
            UsesFar = usesFar;
            Lanes = whole.Words;
            PublicLanes = publicFields.Words;
            Blobs = whole.Blobs.Length;
            PublicBlobs = publicFields.Blobs.Length;
            ExactLanes = whole.ExactWords;
        }

        public override Button[] Buttons() => whole.Buttons();

        public override void Copy(ref T to, in T from)
        {
            to = from;
            if (padding != null || size > Slots.MaxValuesInPlace)
            {
                Gather(to).Scatter(transfer, ref to, 0);
            }
        }

        public override void ZeroOwnerFields(ref T value)
        {
            if (publicFields != whole)
            {
                Slots slots = Gather(value);
                ZeroOwnerSlots(slots);
                slots.Scatter(transfer, ref value, 0);
            }
        }

        public override string? Pack(in T value, Span<int> lanes, Span<byte[]> blobs)
        {
            Slots slots = Gather(value);
            foreach (Placed<Scalar> scalar in whole.Scalars)
            {
                if (scalar.Field.Pack(slots.Numbers, scalar.Slot, lanes.Slice(scalar.Word)))
                {
                    slots.Clamped ??= scalar.Field.Name;
                }
            }
            PackBlobs(slots, blobs);
            slots.CheckHugeArrays();
            return slots.Clamped;
        }

        public override void PackZero(Span<byte[]> blobs) => PackBlobs(Gather(default), blobs);

        public override void Unpack(ref T value, ReadOnlySpan<int> lanes, ReadOnlySpan<byte[]> blobs, bool isOwner)
        {
            FieldTable table = TableFor(isOwner);
            Slots slots = Slots.Begin(size);
            if (table != whole)
            {
                ZeroOwnerSlots(slots);
            }
            long[] numbers = slots.Numbers;
            foreach (Placed<Scalar> scalar in table.Scalars)
            {
                scalar.Field.Unpack(numbers, scalar.Slot, lanes.Slice(scalar.Word));
            }
            for (int i = 0; i < table.Blobs.Length; i++)
            {
                Placed<Field> blob = table.Blobs[i];
                slots.Values[blob.Slot] = null;
                if (blobs[i].Length > 0)
                {
                    blob.Field.Read(slots.BlobReader.Reset(blobs[i]), slots, blob.Slot);
                    slots.BlobReader.Finish();
                }
            }
            slots.Scatter(transfer, ref value, 0);
        }

        public override void UnpackExact(ref T value, ReadOnlySpan<int> lanes, bool isOwner)
        {
            FieldTable table = TableFor(isOwner);
            Slots slots = table == whole && Blobs == 0 ? Slots.Begin(size) : Gather(value);
            foreach (Placed<NumberField> number in table.Exact)
            {
                slots.Numbers[number.Slot] = number.Field.UnpackExact(lanes.Slice(number.Word));
            }
            slots.Scatter(transfer, ref value, 0);
        }

        public override void Check(in T value)
        {
            Slots slots = Gather(value);
            foreach (Placed<Scalar> scalar in whole.Scalars)
            {
                slots.Values[scalar.Slot] = null;
            }
            foreach (Placed<Scalar> scalar in whole.Scalars)
            {
                if (slots.Values[scalar.Slot] != InlineField.Unused)
                {
                    scalar.Field.Check(slots, scalar.Slot);
                }
            }
            foreach (Placed<Field> blob in whole.Blobs)
            {
                blob.Field.Check(slots, blob.Slot);
            }
            slots.CheckHugeArrays();
        }

        public override void Encode(
            Writer writer, ReadOnlySpan<int> lanes, ReadOnlySpan<byte[]> blobs, in Baseline baseline, bool isOwner)
        {
            FieldTable table = TableFor(isOwner);
            foreach (DeltaPart part in table.Parts)
            {
                part.Encode(writer, lanes, baseline, 0);
            }
            for (int i = 0; i < table.Blobs.Length; i++)
            {
                bool isChanged = !blobs[i].AsSpan().SequenceEqual(baseline.Blobs[i]);
                writer.Bool(isChanged);
                if (isChanged)
                {
                    writer.Counted(blobs[i]);
                }
            }
        }

        public override void Decode(
            Reader reader, Span<int> lanes, Span<byte[]> blobs, in Baseline baseline, bool isOwner)
        {
            FieldTable table = TableFor(isOwner);
            foreach (DeltaPart part in table.Parts)
            {
                part.Decode(reader, lanes, baseline, 0);
            }
            for (int i = 0; i < table.Blobs.Length; i++)
            {
                blobs[i] = reader.Bool() ? BlobEditor.ReadBlob(reader, baseline.Blobs[i], maxBlob) : baseline.Blobs[i];
            }
        }

        public override void DecodeExact(Reader reader, Span<int> lanes, bool isOwner)
        {
            ExactForm.Decode(reader, TableFor(isOwner).Exact, lanes);
        }

        private FieldTable TableFor(bool isOwner) => isOwner ? whole : publicFields;

        /// <summary>Copies a value to the first slots, and leaves room for two more values.</summary>
        private Slots Gather(in T value)
        {
            Slots slots = Slots.Begin(3 * size);
            Gather(slots, value, 0);
            return slots;
        }

        private void Gather(Slots slots, in T value, int first)
        {
            slots.Gather(transfer, value, first);
            if (padding == null)
            {
                return;
            }
            // An outer length comes before the lengths in its elements, so those are set by the time they are read.
            foreach (Placed<InlineField> inline in whole.Inlines)
            {
                var (start, count) = inline.Field.UnusedSlots(slots.Numbers, first + inline.Slot);
                Array.Copy(padding, start - first, slots.Numbers, start, count);
            }
        }

        private void ZeroOwnerSlots(Slots slots)
        {
            for (int i = publicFields.Exact.Length; i < whole.Exact.Length; i++)
            {
                slots.Numbers[whole.Exact[i].Slot] = 0;
            }
            for (int i = PublicBlobs; i < Blobs; i++)
            {
                slots.Values[whole.Blobs[i].Slot] = null;
            }
        }

        private void PackBlobs(Slots slots, Span<byte[]> blobs)
        {
            for (int i = 0; i < whole.Blobs.Length; i++)
            {
                whole.Blobs[i].Field.Write(slots.BlobWriter.Reset(), slots, whole.Blobs[i].Slot);
                ReadOnlySpan<byte> bytes = slots.BlobWriter.Bytes();
                if (!bytes.SequenceEqual(blobs[i]))
                {
                    blobs[i] = bytes.ToArray();
                }
            }
        }
    }
}
