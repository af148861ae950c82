using Netgen.Wire;

namespace Netgen.Tests;

/// <summary>A struct for tests, with the layout that the generator would write for it.</summary>
internal struct Note
{
    public static readonly Layout<Note> Layout = new StructLayout<Note>(
        "Note",
        maxBits: 99,
        maxBlob: 99,
        usesFar: false,
        (Slots slots, ref Note note) =>
        {
            note.Text = slots.Move(note.Text);
            note.Votes = slots.Move(note.Votes);
        },
        new FieldGroup(
            [new Leaf(0, new TextField("Text", 8)), new Leaf(1, IntegerField.Unsigned("Votes", 16, 0, 65535))],
            [new DiscretePart(0)]));

    public string Text;
    public int Votes;
}
