using Netgen;

namespace Coins;

/// <summary>A port of Step in ../game/step.go. The two must agree, or the runner is corrected all the time.</summary>
internal static class Rules
{
    /// <summary>How far a runner moves along each axis in one tick, in metres.</summary>
    public const float Stride = 0.125f;
    /// <summary>The size of the field along X, in metres.</summary>
    private const float Width = 16;
    /// <summary>The size of the field along Y, in metres.</summary>
    private const float Height = 10;
    /// <summary>How close a runner's centre can come to the edge of the field, in metres.</summary>
    private const float Radius = 0.5f;

    /// <summary>Advances the player's own runner by one tick.</summary>
    public static void Step(World world)
    {
        foreach (var (entity, stick) in Game.StickCommand.Each(world))
        {
            ref Runner runner = ref Game.RunnerChannel.Get(entity);
            runner.X = Math.Clamp(runner.X + stick.X * Stride, Radius, Width - Radius);
            runner.Y = Math.Clamp(runner.Y + stick.Y * Stride, Radius, Height - Radius);
        }
    }
}
