// The serial form of the values that are runs of bytes: strings, byte slices and custom values.

#nullable enable

namespace Netgen.Wire
{
    using System;
    using System.Text;

    /// <summary>A string. Its limit counts bytes of UTF-8.</summary>
    internal sealed class TextField : BoundedField
    {
        public TextField(string name, int maxLength, bool nonzero = false)
            : base(name, maxLength, nonzero)
        {
        }

        public override void Write(Writer writer, Slots slots, int slot)
        {
            string text = (string?)slots.Values[slot] ?? "";
            CheckLength(Name, Encoding.UTF8.GetByteCount(text), MaxLength);
            writer.Text(text);
        }

        public override void Read(Reader reader, Slots slots, int slot) => slots.Values[slot] = reader.Text(MaxLength);

        public override void Check(Slots slots, int slot)
        {
            CheckLength(Encoding.UTF8.GetByteCount((string?)slots.Values[slot] ?? ""));
        }
    }

    /// <summary>A byte slice.</summary>
    internal sealed class BytesField : BoundedField
    {
        public BytesField(string name, int maxLength, bool nonzero = false)
            : base(name, maxLength, nonzero)
        {
        }

        public override void Write(Writer writer, Slots slots, int slot)
        {
            var bytes = (byte[]?)slots.Values[slot];
            WriteLength(writer, bytes?.Length ?? -1, 1);
            if (bytes != null)
            {
                writer.Raw(bytes);
            }
        }

        public override void Read(Reader reader, Slots slots, int slot)
        {
            int length = ReadLength(reader, 1);
            slots.Values[slot] = length < 0 ? null : reader.Raw(length).ToArray();
        }

        public override void Check(Slots slots, int slot) => CheckLength(((byte[]?)slots.Values[slot])?.Length ?? 0);
    }

    /// <summary>The bytes of a Go MarshalBinary method. Apart from a time, only Go knows which are valid.</summary>
    internal sealed class CustomField : BoundedField
    {
        private readonly bool isTime;

        public CustomField(string name, int maxLength, bool isTime = false, bool nonzero = false)
            : base(name, maxLength, nonzero)
        {
            this.isTime = isTime;
        }

        public override void Write(Writer writer, Slots slots, int slot)
        {
            ReadOnlySpan<byte> bytes = BytesOf(slots, slot);
            WriteLength(writer, bytes.Length, 0);
            writer.Raw(bytes);
        }

        public override void Read(Reader reader, Slots slots, int slot)
        {
            ArraySegment<byte> bytes = reader.Raw(ReadLength(reader, 0));
            if (isTime && !Timestamp.IsValid(bytes))
            {
                throw new WireException(Name + " is not a time");
            }
            slots.Values[slot] = bytes.ToArray();
        }

        public override void Check(Slots slots, int slot)
        {
            CheckLength(BytesOf(slots, slot).Length);
            CheckNonzero(isTime && Timestamp.Wrap((byte[]?)slots.Values[slot]).IsZero);
        }

        private ReadOnlySpan<byte> BytesOf(Slots slots, int slot)
        {
            var bytes = (byte[]?)slots.Values[slot];
            return isTime ? Timestamp.Wrap(bytes).Bytes : bytes;
        }
    }
}
