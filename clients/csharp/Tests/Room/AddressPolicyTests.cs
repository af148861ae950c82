using System;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Netgen.Tests;

internal static class AddressPolicyTests
{
    private static readonly string Pin = new('a', 64);

    [ModuleInitializer]
    internal static void Register() => Suite.Add(
        "AddressPolicy",
        TheGamesDialerIsGivenThePinWithEveryAddress);

    /// <summary>Returns the three ways in which a first server can send a player to an address.</summary>
    private static Script[] SendingTo(string address) =>
    [
        (op, connection) =>
        {
            if (op != "enter") connection.Reply($"{{'seat':{{'room':'r','address':'{address}'}}}}");
        },
        OnFirstEnter(connection => connection.Reply($"{{'redirect':{{'address':'{address}'}}}}")),
        OnFirstEnter(connection =>
        {
            connection.Reply("{'entered':{'id':'r'}}");
            connection.Refuse("ROOM_MOVED", $"moved {{'address':'{address}'}}");
        }),
    ];

    private static Script OnFirstEnter(Action<FakeConnection> answer) => (op, connection) =>
    {
        if (op != "enter") connection.Reply("{'seat':{'room':'r','here':true}}");
        else if (connection.Address.Contains("first")) answer(connection);
    };

    /// <summary>Checks what a client dials after the first server, or else the error with which it stops.</summary>
    private static void Expect(string entry, string sentTo, string wanted)
    {
        foreach (Script script in SendingTo(sentTo))
        {
            var servers = new FakeServers(script);
            using RoomClient client = servers.Run(RoomRequest.QuickPlay("match"), 200, entry: entry);
            string dialled = string.Join(' ', servers.Connections.Skip(1).Select(connection => connection.Address));
            Assert.Equal(wanted, dialled + client.Error?.Message);
        }
    }

    private static void TheGamesDialerIsGivenThePinWithEveryAddress()
    {
        Expect($"wss://first/#{Pin}", "wss://b/play", $"wss://b/play#{Pin}");
        Expect($"wss://first/#{Pin}", "wss://b/play#cc b:1#dd", $"wss://b/play#{Pin},b:1#dd");
    }
}
