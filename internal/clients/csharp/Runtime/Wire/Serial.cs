// The serial form, in which the parts of a value follow one another with no baseline. A blob holds this form, which
// docs/wire.md defines under "Blobs".

#nullable enable

namespace Netgen.Wire
{
    /// <summary>Writes, reads and checks one field, or a part of one. The methods find the value in a slot.</summary>
    internal abstract class Field
    {
        protected Field(string name, bool isNonzero)
        {
            Name = name;
            IsNonzero = isNonzero;
        }

        /// <summary>The field as Go names it.</summary>
        public string Name { get; }

        /// <summary>The number of slots in a value.</summary>
        public int Size { get; protected set; } = 1;

        protected bool IsNonzero { get; }

        /// <summary>Clamps each number that is out of range, and throws for anything else that is unsendable.</summary>
        public abstract void Write(Writer writer, Slots slots, int slot);

        /// <summary>Allocates only in proportion to the input, so that a false count costs little.</summary>
        public abstract void Read(Reader reader, Slots slots, int slot);

        /// <summary>Throws a <see cref="FieldException"/> unless the value obeys its tags.</summary>
        public abstract void Check(Slots slots, int slot);

        protected void CheckNonzero(bool isZero)
        {
            if (IsNonzero && isZero)
            {
                throw new FieldException(Name, "must not be zero");
            }
        }

        protected static void CheckLength(string name, long length, int maxLength)
        {
            if (length > maxLength)
            {
                string cause = System.FormattableString.Invariant($"{length}, and len={maxLength}");
                throw new FieldException(name, "longer than its len: " + cause);
            }
        }
    }

    /// <summary>What the fields that have a length have in common.</summary>
    internal abstract class BoundedField : Field
    {
        protected BoundedField(string name, int maxLength, bool isNonzero)
            : base(name, isNonzero)
        {
            MaxLength = maxLength;
        }

        protected int MaxLength { get; }

        protected void CheckLength(int length)
        {
            CheckLength(Name, length, MaxLength);
            CheckNonzero(length == 0);
        }

        /// <summary>Writes a length plus a bias. A type that can be nil has the bias 1, and nil counts as -1.</summary>
        protected void WriteLength(Writer writer, int length, int bias)
        {
            CheckLength(Name, length, MaxLength);
            writer.Count(length + bias);
        }

        protected int ReadLength(Reader reader, int bias) => reader.Below(MaxLength + bias + 1) - bias;
    }
}
