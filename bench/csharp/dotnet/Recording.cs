// ../record.go describes each field.

using System.Collections.Generic;

namespace Bench
{
    internal sealed record Packets(byte[]? Stream, byte[][]? Datagrams);

    internal sealed record Position(float X, float Y, float Z);

    internal sealed record Recording(
        int TickRate, bool IsGame, Packets[] WarmUp, Packets[] Frames, Dictionary<long, Position> Final, long Records);
}
