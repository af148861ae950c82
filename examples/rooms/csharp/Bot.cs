using Netgen;

namespace Coins;

/// <summary>Plays in the place of a person.</summary>
internal static class Bot
{
    /// <summary>Sets the command of the player's runner for one tick.</summary>
    public static void Input(World world)
    {
        foreach (var (entity, _) in Game.StickCommand.Each(world))
        {
            Game.StickCommand.Set(entity, Chase(world, Game.RunnerChannel.Get(entity)));
        }
    }

    /// <summary>Returns the input that takes a runner towards the nearest coin.</summary>
    private static Stick Chase(World world, Runner runner)
    {
        Stick stick = default;
        float nearest = float.MaxValue;
        foreach (var (_, coin) in Game.CoinChannel.All(world))
        {
            float x = coin.Column + 0.5f - runner.X;
            float y = coin.Row + 0.5f - runner.Y;
            float distance = x * x + y * y;
            if (distance >= nearest) continue;
            nearest = distance;
            stick = new Stick { X = Direction(x), Y = Direction(y) };
        }
        return stick;
    }

    /// <summary>Returns which way to push a stick in order to cover a distance along one axis.</summary>
    private static sbyte Direction(float distance) => distance switch
    {
        > Rules.Stride => 1,
        < -Rules.Stride => -1,
        _ => 0,
    };
}
