#nullable enable

namespace Netgen.Wire
{
    using System;
    using System.Collections.Generic;

    /// <summary>A map. It tells keys apart by their bits, because two different keys can be sent alike.</summary>
    internal sealed class MapField<TKey, TValue> : BoundedField
        where TKey : notnull
    {
        private readonly Element<TKey> key;
        private readonly Element<TValue> element;

        public MapField(string name, int maxLength, Element<TKey> key, Element<TValue> element, bool nonzero = false)
            : base(name, maxLength, nonzero)
        {
            this.key = key;
            this.element = element;
        }

        public override void Write(Writer writer, Slots slots, int slot)
        {
            var map = (Dictionary<TKey, TValue>?)slots.Values[slot];
            WriteLength(writer, map?.Count ?? -1, 1);
            writer.Align();
            if (map == null)
            {
                return;
            }
            MapEntries entries = slots.SpareEntries.Count > 0 ? slots.SpareEntries.Pop() : new MapEntries();
            foreach (KeyValuePair<TKey, TValue> entry in map)
            {
                key.Write(entries.Writer, slots, entry.Key);
                int keyEnd = entries.Writer.BitLength;
                element.Write(entries.Writer, slots, entry.Value);
                entries.EndEntry(keyEnd);
            }
            if (entries.HasEqualKeys())
            {
                throw new FieldException(Name, "two keys would arrive equal");
            }
            entries.MoveTo(writer);
            slots.SpareEntries.Push(entries);
        }

        public override void Read(Reader reader, Slots slots, int slot)
        {
            int size = ReadLength(reader, 1);
            reader.Align();
            Dictionary<TKey, TValue>? map = size < 0 ? null : new Dictionary<TKey, TValue>();
            HashSet<string>? seenKeys = size > 1 ? new HashSet<string>() : null;
            for (int i = 0; i < size; i++)
            {
                int start = reader.Position;
                TKey entryKey = key.Read(reader, slots);
                if (seenKeys != null && !seenKeys.Add(BitsSince(reader, start)))
                {
                    throw new WireException("a map key appears twice");
                }
                map![entryKey] = element.Read(reader, slots);
                reader.Align();
            }
            slots.Values[slot] = map;
        }

        public override void Check(Slots slots, int slot)
        {
            var map = (Dictionary<TKey, TValue>?)slots.Values[slot];
            CheckLength(map?.Count ?? 0);
            if (map == null)
            {
                return;
            }
            foreach (KeyValuePair<TKey, TValue> entry in map)
            {
                key.Check(slots, entry.Key);
                element.Check(slots, entry.Value);
            }
        }

        /// <summary>Returns the bits from start up to the reader's position, as a string.</summary>
        private static string BitsSince(Reader reader, int start)
        {
            int end = reader.Position;
            var text = new char[(end - start + 15) / 16];
            reader.Position = start;
            for (int i = 0; i < text.Length; i++)
            {
                text[i] = (char)reader.Word(Math.Min(end - reader.Position, 16));
            }
            return new string(text);
        }
    }
}
