// The port of game/step.go.

using Netgen;
using static Matches.Game;

namespace Matches;

internal static class Rules
{
    private const short DartLife = 24;
    private const short SparkAt = 18;
    private const short SparkLife = 8;

    public static void Step(World world)
    {
        foreach (var (e, pad) in PadCommand.Each(world))
        {
            ref Hero hero = ref HeroChannel.Get(e);
            hero.Speed = hero.Speed * 0.75f + pad.Move;
            hero.X += hero.Speed * world.Delta;
            hero.Fuel += pad.Move;
            if (PadCommand.Released(e, p => p.Blink))
            {
                hero.X += 5;
                e.Teleport();
            }
            if (PadCommand.Pressed(e, p => p.Fire))
            {
                hero.Shots++;
                world.SpawnPredicted(e, DartChannel.With(new Dart { X = hero.X + pad.Aim, Life = DartLife }));
                BangRPC.Play(e, new Bang { N = hero.Shots });
            }
        }

        foreach (Entry<Dart> entry in DartChannel.Simulated(world))
        {
            ref Dart dart = ref entry.Value;
            dart.X += 0.125f;
            if (dart.Life <= 0) continue;
            dart.Life--;
            if (dart.Life == SparkAt)
            {
                world.SpawnPredicted(entry.Entity, DartChannel.With(dart with { Life = SparkLife }));
            }
            if (dart.Life == 0) entry.Entity.Despawn();
        }
    }
}
