// This bot asks for a room, chases coins, and prints the scores until the round is over.

using System.Diagnostics;
using Coins;
using Netgen;

string address = args.Length > 0 ? args[0] : "ws://127.0.0.1:7777/play";
RoomRequest request = args.Length > 1 ? RoomRequest.ByCode(args[1]) : RoomRequest.QuickPlay("scramble");
var options = new RoomOptions { PlayerName = "Sharp", Input = Bot.Input, Step = Rules.Step };
using var client = new RoomClient(Game.Protocol, address, request, options);

// Ctrl-C ends the loop, so that the bot gives its seat up.
using var interrupted = new CancellationTokenSource();
Console.CancelKeyPress += (_, press) =>
{
    press.Cancel = true;
    interrupted.Cancel();
};

var clock = Stopwatch.StartNew();
TimeSpan nextReport = TimeSpan.Zero;
while (client.Error == null && !interrupted.IsCancellationRequested)
{
    client.Update(clock.Elapsed);
    if (client.IsPlaying && clock.Elapsed >= nextReport)
    {
        nextReport = clock.Elapsed + TimeSpan.FromSeconds(1);
        Console.WriteLine($"room {client.Room?.Code} over {client.Stats.Path}: {Scores()}");
    }
    Thread.Sleep(16);
}
Console.WriteLine(client.Error?.Message ?? "interrupted");
return client.Error == null || client.Error.Code == "SESSION_ENDED" ? 0 : 1;

string Scores() => string.Join(", ", client.Roster.Members.Select(member =>
{
    Game.PurseChannel.TryGet(Game.PurseChannel.OwnedBy(client.World, member.Peer), out Purse purse);
    return $"{member.Name} {purse.Score}";
}));
