// The port of describe.go.

using System;
using System.Collections.Generic;
using System.Linq;
using Netgen;
using static Matches.Game;

namespace Matches;

/// <summary>Turns one channel's values into rows.</summary>
internal sealed record Describer(Func<Entity, Row?> Describe, Action<World, Action<Row>> Watch)
{
    public static readonly Describer[] All =
    [
        Of(HeroChannel, HeroCodec, v => [v.X, v.Speed, v.Shots, v.Fuel]),
        Of(DartChannel, DartCodec, v => [v.X, v.Life]),
        Of(PoseChannel, PoseCodec, v => [v.Pos.X, v.Pos.Y, v.Yaw, v.Frame, v.Zoom, v.Heat, .. v.Rot]),
        Of(DriftChannel, DriftCodec, v => [v.X]),
        Of(SeatChannel, SeatCodec, v => [v.X]),
        Of(TokenChannel, TokenCodec, v => [v.X]),
        Of(BoardChannel, BoardCodec, v => [v.X, v.Code]),
        Of(LoadoutChannel, LoadoutCodec, _ => []),
        Of(ScoreChannel, ScoreCodec, _ => []),
        Of(BagChannel, BagCodec, _ => []),
    ];

    private const long LastServerId = 1L << 52;

    public static object NameOf(Entity? e) => e?.Id > LastServerId ? "new" : e?.Id ?? 0;

    public static string CodeOf(Exception? error) =>
        (error as Refusal ?? error?.InnerException as Refusal)?.Code ?? error?.Message ?? "-";

    public static List<Row> DescribeClient(Client client)
    {
        World world = client.World;
        Stats stats = client.Stats;
        List<Row> rows =
        [
            Row.Of("client", client.State.ToString().ToLowerInvariant(), CodeOf(client.Error), world.Local, world.Tick),
            Row.Of(
                "counts", stats.Datagrams, stats.Records, stats.Late, stats.Malformed, stats.Rollbacks, stats.Replayed),
            Row.Of("times").With(
                stats.RoundTrip.TotalMilliseconds, stats.Cushion.TotalMilliseconds, stats.Delay.TotalMilliseconds),
            .. world.Peers.Select(peer => Row.Of("peer", peer)),
        ];
        foreach (Entity e in world.Entities())
        {
            rows.Add(Row.Of("entity", NameOf(e), e.Owner, NameOf(e.Parent), e.Prefab, e.IsPredicted));
            rows.AddRange(All.Select(channel => channel.Describe(e)).OfType<Row>());
        }
        return rows;
    }

    private static Describer Of<T>(Channel<T> channel, Codec<T> codec, Func<T, double[]> numbers)
        where T : struct
    {
        string name = typeof(T).Name;

        object Digest(T? value) => value is null
            ? "-"
            : codec.EncodeDelta(value.Value).Aggregate(0x811c9dc5, (hash, next) => (hash ^ next) * 0x01000193);

        Row? Describe(Entity e)
        {
            if (!channel.TryGet(e, out T live)) return null;
            T latest = channel.Latest(e);
            bool isDrawn = channel.TryView(e, out T view);
            Row held = Row.Of(name, NameOf(e), Digest(live), Digest(latest), isDrawn);
            return isDrawn ? held.With(numbers(view)) : held;
        }

        void Watch(World world, Action<Row> note) =>
            channel.Watch(world, (e, old, current) => note(Row.Of(name, NameOf(e), Digest(old), Digest(current))));

        return new Describer(Describe, Watch);
    }
}
