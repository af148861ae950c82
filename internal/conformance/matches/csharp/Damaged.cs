using System;
using System.IO;
using System.Linq;
using Netgen;

namespace Matches;

/// <summary>
/// Replays a match with faults that the Go client did not meet. Whatever the server sends, and whatever a callback
/// does, an update must return without an exception and without a large allocation.
/// </summary>
internal static class Damaged
{
    private const int Runs = 25;
    private const int UpdatesAfterFault = 40;
    private const int MaxAllocation = 32 << 20;

    public static void DamageBytes(Match match)
    {
        int refusals = 0;
        for (int run = 0; run < Runs; run++)
        {
            var dice = new Random(run);
            var subject = new Subject(match.Header);
            int faultAt = dice.Next(200);
            foreach (Update update in match.Updates.Take(faultAt)) subject.Play(WithoutActions(update));
            foreach (Update update in match.Updates.Skip(faultAt).Take(UpdatesAfterFault))
            {
                (byte[]? stream, byte[][]? datagrams) = update.Received;
                if (stream is not null && dice.Next(4) == 0) stream = Damage(stream, dice);
                var received = new Traffic(stream, datagrams?.Select(datagram => Damage(datagram, dice)).ToArray());
                long before = GC.GetAllocatedBytesForCurrentThread();
                subject.Play(WithoutActions(update) with { Received = received });
                Check(GC.GetAllocatedBytesForCurrentThread() - before < MaxAllocation, run, "a large allocation");
            }
            CheckForBugs(subject, run);
            if (subject.Client.Error?.Code == "MALFORMED" || subject.Client.Stats.Malformed > 0) refusals++;
        }
        Check(refusals > 0, Runs, "no damage was noticed");
    }

    public static void EndFromCallbacks(Match match)
    {
        for (int run = 0; run < Runs; run++)
        {
            var subject = new Subject(match.Header);
            Client client = subject.Client;
            bool reconnects = run % 2 == 0;
            int eventsLeft = 1 + new Random(run).Next(300);
            subject.OnEvent = () =>
            {
                if (--eventsLeft != 0) return;
                if (reconnects) client.Connect(new Playback());
                else client.Close();
            };
            int updatesLeft = 3;
            foreach (Update update in match.Updates)
            {
                subject.Play(WithoutActions(update));
                if (eventsLeft <= 0 && --updatesLeft == 0) break;
            }

            CheckForBugs(subject, run);
            if (client.State == ClientState.Connecting) Check(client.World.Entities().Count == 1, run, "a stale world");
            else Check(client.Error?.Code == (reconnects ? "TIMED_OUT" : "LEFT"), run, $"it ended with {client.Error}");
        }
    }

    private static byte[] Damage(byte[] original, Random dice)
    {
        byte[] bytes = [.. original];
        int at = dice.Next(bytes.Length);
        int kind = dice.Next(3);
        if (kind == 0) return bytes[..at];
        if (kind == 1) bytes[at] ^= (byte)(1 << dice.Next(8));
        else Array.Fill(bytes, (byte)(255 * dice.Next(2)), at, Math.Min(1 + dice.Next(8), bytes.Length - at));
        return bytes;
    }

    /// <summary>Leaves out the player's actions, whose entities a damaged world may lack.</summary>
    private static Update WithoutActions(Update update) =>
        update with { Actions = update.Actions?.Where(action => action.Do == "connect").ToArray() };

    /// <summary>
    /// Fails if one of .NET's own exceptions lies behind a reported error. The game's Step is let off, because it may
    /// ask for a channel that a damaged world lacks.
    /// </summary>
    private static void CheckForBugs(Subject subject, int run)
    {
        foreach (Exception error in subject.Errors.Append(subject.Client.Error).OfType<Exception>())
        {
            bool isExpected = error.InnerException is null or Refusal or WireException or EndOfStreamException
                || error.Message.Contains("is gone, or has no", StringComparison.Ordinal);
            Check(isExpected, run, error.ToString());
        }
    }

    private static void Check(bool holds, int run, string problem)
    {
        if (!holds) throw new InvalidDataException($"run {run}: {problem}");
    }
}
