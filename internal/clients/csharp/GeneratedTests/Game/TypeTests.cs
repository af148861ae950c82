using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Awkward;
using Netgen.Wire;

namespace Netgen.Tests;

/// <summary>Uses the types of internal/clientgen/csharp/testdata as a game would.</summary>
internal static class TypeTests
{
    [ModuleInitializer]
    internal static void Register() => Suite.Add(
        "Types",
        AwkwardNamesArrive,
        ArraysAreValues,
        VectorsConvert,
        KeysAreComparedByValue,
        PackingAnUnchangedMapAllocatesNothing,
        HugeArraysAreCopiedAndChecked,
        TimesConvert,
        DifferencesNameTheirElements,
        ThreadsShareACodec);

    private static void AwkwardNamesArrive()
    {
        var hero = new Hero
        {
            ID = 7,
            HeroValue = "me",
            EqualsValue = 3,
            Class = new Class { Names = new("a") },
            Team = Team.Red,
            Spell = new Awkward.System { Raw = [1] },
            Maybe = new Boxed<byte[]?>(null),
            Stats = new HeroStats(1, 2),
        };
        Hero got = Game.HeroCodec.DecodeDelta(Game.HeroCodec.EncodeDelta(hero));
        Assert.Equal((7L, "me", 3, "", Team.Red), (got.ID, got.HeroValue, got.EqualsValue, got.Own.Name, got.Team));
        Assert.Equal(new Array2<string?>("a", ""), got.Class.Names);
        Assert.True(got.Spell is Awkward.System { Raw: [1] } && got.Maybe is { Value: null } && got.Born.IsZero);
        Assert.Equal(hero.Stats, got.Stats);
        Assert.Equal("Team", Assert.Throws<FieldException>(() => Game.HeroCodec.Quantize(default)).Field);
    }

    private static void ArraysAreValues()
    {
        Body body = default;
        Body before = body;
        for (int i = 0; i < body.Ammo.Count; i++)
        {
            body.Ammo[i] += (byte)i;
        }
        body.Feet.At(1).X = 2;
        Assert.True(body.Ammo.SequenceEqual(Enumerable.Range(0, 35).Select(i => (byte)i)));
        Assert.True(before == default && before != body && body.Feet[1].X == 2);
        Assert.Throws<ArgumentOutOfRangeException>(() => body.Ammo[35] = 0);
        Assert.Throws<ArgumentOutOfRangeException>(() => body.Ammo[-1] = 0);
    }

    private static void VectorsConvert()
    {
        Vec point = new System.Numerics.Vector2(1, 2);
        var (x, y) = point;
        Assert.Equal((1f, 2f), (x, y));
        Turn turn = System.Numerics.Quaternion.Identity;
        Assert.Equal(new Turn { W = 1 }, turn);
        Assert.Equal<System.Numerics.Quaternion>(System.Numerics.Quaternion.Identity, turn);
    }

    private static void KeysAreComparedByValue()
    {
        Dictionary got = Game.DictionaryCodec.Quantize(new Dictionary
        {
            ByCell = new() { [new Vec(1, 2)] = true },
            ByPair = new() { [new(1, ulong.MaxValue)] = true },
        });
        Assert.True(got.ByCell![new Vec(1, 2)] && got.ByPair![new(1, ulong.MaxValue)] && got.ByFloat == null);
    }

    private static void PackingAnUnchangedMapAllocatesNothing()
    {
        var value = new Dictionary { ByCell = Enumerable.Range(0, 20).ToDictionary(i => new Vec(i, -i), i => i > 5) };
        Layout<Dictionary> layout = Game.DictionaryCodec.Layout;
        var lanes = new int[layout.Lanes];
        var blobs = new byte[layout.Blobs][];
        layout.Pack(value, lanes, blobs);
        long before = GC.GetAllocatedBytesForCurrentThread();
        layout.Pack(value, lanes, blobs);
        Assert.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
    }

    private static void HugeArraysAreCopiedAndChecked()
    {
        Dictionary original = Game.DictionaryCodec.Quantize(default);
        original.Tiles![1999] = 5;
        Dictionary copy = default;
        Game.DictionaryCodec.Layout.Copy(ref copy, original);
        original.Tiles[1999] = 6;
        Assert.Equal(5, Game.DictionaryCodec.DecodeDelta(Game.DictionaryCodec.EncodeDelta(copy)).Tiles![1999]);

        // The runtime copies and compares the game's values outside any callback, where it must not throw.
        var wrong = new Dictionary { Tiles = [1] };
        Game.DictionaryCodec.Layout.Copy(ref copy, wrong);
        Assert.Equal((2000, 1, 0), (copy.Tiles!.Length, (int)copy.Tiles[0], (int)copy.Tiles[1]));
        Assert.True(!Game.DictionaryCodec.Layout.Apart(copy, wrong));
        Assert.Throws<FieldException>(() => Game.DictionaryCodec.Quantize(wrong));
        Assert.Throws<FieldException>(() => Game.DictionaryCodec.Validate(wrong));
    }

    private static void TimesConvert()
    {
        // These are the bytes of time.Unix(1, 500).UTC() in Go.
        var time = new Timestamp(DateTimeOffset.UnixEpoch.AddTicks(10_000_005));
        Assert.Bytes(Convert.FromHexString("010000000e7791f701000001f4ffff"), time.Bytes);
        Timestamp got = Game.HeroCodec.Quantize(new Hero { Team = Team.Red, Born = time }).Born;
        Assert.Equal("1970-01-01T00:00:01.0000005+00:00", got.ToString());
        Assert.Equal(DateTimeOffset.MinValue, default(Timestamp).ToDateTimeOffset());
    }

    private static void DifferencesNameTheirElements()
    {
        var differences = new List<FieldDifference>();
        Game.BodyCodec.Layout.ListDifferences(default, new Body { Yaw = -0f, Ammo = { [33] = 9 } }, differences);
        FieldDifference only = differences.Single();
        Assert.Equal(("Body.Ammo[33]", "0", "9"), (only.Path, only.TextA, only.TextB));
    }

    private static void ThreadsShareACodec() => Parallel.For(0, 20_000, i =>
    {
        var request = new Request { Item = $"item {i}" };
        Assert.Equal(request, Game.RequestCodec.Quantize(request));
    });
}
