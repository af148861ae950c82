using System;
using System.Runtime.CompilerServices;
using Netgen.Internal;
using Netgen.Wire;

namespace Netgen.Tests;

/// <summary>Writes a shared channel whose text does not pack to what it was unpacked from.</summary>
internal sealed class WritesTests
{
    private const int Player = 7;

    private readonly Writes writes;
    private readonly Cell cell;

    private WritesTests(byte[] blobFromServer)
    {
        var channel = new Channel<Note>("note", Note.Layout, Ownership.Shared);
        var world = new World(new Protocol("test", 0, 0, 0, 0, channel), _ => { }) { Local = Player };
        cell = world.Store.Create(5, 0).Add(world.Store.Tables[0]);
        writes = new Writes(world);
        writes.Receive(cell, new int[cell.Lanes.Length], 0, [blobFromServer], false, null);
    }

    [ModuleInitializer]
    internal static void Register() => Suite.Add("Writes", AnEchoIsNoWrite, WritingANumberAllocatesNothing);

    private ref Note Live => ref Box.Of<Note>(cell.Value);

    private static byte[] CutText()
    {
        var writer = new Writer();
        writer.Counted([(byte)'a', 0xc3]);
        return [.. writer.Bytes()];
    }

    /// <summary>Sweeps, and copies any write to a state. It reports whether there was one.</summary>
    private bool Send(State sent)
    {
        writes.Sweep();
        Write write = cell.Write!;
        if (!write.IsUnsent) return false;
        write.IsUnsent = false;
        sent.Set(write.Value.Lanes, 0, write.Value.Blobs);
        sent.Lanes[cell.Table.ValueLanes + Write.StampWriter] = Player;
        return true;
    }

    private void Echo(State sent) => writes.Receive(cell, sent.Lanes, 0, sent.Blobs, false, null);

    private static void AnEchoIsNoWrite()
    {
        foreach (byte[] blob in new[] { CutText(), [] })
        {
            var game = new WritesTests(blob);
            State first = game.cell.Table.NewState();
            State second = game.cell.Table.NewState();
            Assert.True(!game.Send(first));
            string original = game.Live.Text;
            game.Live.Text = "hi";
            Assert.True(game.Send(first));
            game.Live.Text = original;
            Assert.True(game.Send(second) && second.Blobs[0].Length > 0);
            game.Echo(first);
            Assert.True(!game.Send(first));
        }
    }

    private static void WritingANumberAllocatesNothing()
    {
        var game = new WritesTests(CutText());
        State sent = game.cell.Table.NewState();
        game.Send(sent);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int votes = 1; votes <= 10; votes++)
        {
            game.Live.Votes = votes;
            game.Send(sent);
            game.Echo(sent);
        }
        Assert.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
        Assert.Equal(10, sent.Lanes[0]);
        Assert.Bytes(CutText(), sent.Blobs[0]);
    }
}
