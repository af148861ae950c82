using System;
using Netgen;
using static Bench.Game;

namespace Bench
{
    /// <summary>The port of ../player.go. In a game it also watches, draws and rewinds.</summary>
    internal sealed class Player
    {
        private const float Tolerance = 0.0011f;

        private readonly Recording recording;
        private readonly Client client;
        private readonly FedConnection connection = new();
        private TimeSpan now;
        private Exception? fault;

        // These count what a game has seen, to show that the measured frames did the work.
        private long changes;
        private long views;
        private long beats;
        private long rewinds;
        private long corrections;

        public Player(Recording recording)
        {
            this.recording = recording;
            var config = new ClientConfig { OnError = error => fault ??= error };
            if (recording.IsGame) (config.Input, config.Step) = (Input, Step);
            client = new Client(Game.Protocol, config);
            if (recording.IsGame) Watch(client.World);
            client.Connect(connection);
        }

        public long Rollbacks => client.Stats.Rollbacks;

        public void Play(Packets[] frames)
        {
            foreach (Packets arrived in frames)
            {
                connection.Feed(arrived);
                now += new TimeSpan(TimeSpan.TicksPerSecond / recording.TickRate);
                client.Update(now);
                if (recording.IsGame) Draw(client.World);
            }
        }

        /// <summary>Describes any fault, or any way in which the client differs from the recording's end.</summary>
        public string FindProblem()
        {
            if ((fault ?? client.Error) is { } error) return error.ToString();
            long records = client.Stats.Records;
            if (records != recording.Records) return $"it applied {records} records, and not {recording.Records}";
            bool hasPlayed = changes > 0 && views > 0 && beats > 0 && rewinds > 0 && corrections >= Rollbacks;
            if (recording.IsGame && !hasPlayed) return "some part of the game never ran";
            foreach ((long id, Position want) in recording.Final)
            {
                Vec got = PositionOf(client.World.Find(id)!);
                float off = Math.Max(Math.Abs(got.X - want.X), Math.Abs(got.Y - want.Y));
                if (Math.Max(off, Math.Abs(got.Z - want.Z)) <= Tolerance) continue;
                return $"entity {id} is at {got.X} {got.Y} {got.Z}, and not at {want}";
            }
            return "";
        }

        private static Vec PositionOf(Entity e)
        {
            if (MoverChannel.TryGet(e, out Mover mover)) return mover.Pos;
            return GliderChannel.TryGet(e, out Glider glider) ? glider.Pos : BodyChannel.Get(e).Pos;
        }

        private static void Input(World world)
        {
            long tick = world.Tick;
            foreach (var (e, _) in StickCommand.Each(world))
            {
                StickCommand.Set(e, new Stick { Push = (sbyte)(tick / 50 % 3 - 1), Jump = tick % 40 == 0 });
                GazeChannel.Get(e).Tick = (int)tick;
            }
        }

        private void Step(World world)
        {
            foreach (var (e, stick) in StickCommand.Each(world))
            {
                ref Runner runner = ref RunnerChannel.Get(e);
                runner.Pos.X += stick.Push / 4f;
                runner.Pos.Z /= 2;
                if (!StickCommand.Pressed(e, static s => s.Jump)) continue;
                runner.Pos.Z = 1;
                world.Rewind(this, static player => player.rewinds++);
            }
        }

        private void Watch(World world)
        {
            BodyChannel.Watch(world, (_, _, _) => changes++);
            RunnerChannel.Watch(world, (_, _, _) => changes++);
            world.WatchCorrections(_ => corrections++);
            BeatRPC.Handle(world, (_, beat) =>
            {
                beats++;
                EchoRPC.Send(world, new Echo { N = beat.N });
            });
        }

        private void Draw(World world)
        {
            foreach (var (e, _) in BodyChannel.All(world))
            {
                if (BodyChannel.TryView(e, out _)) views++;
            }
            if (RunnerChannel.TryView(RunnerChannel.OwnedBy(world), out _) && client.Stats.Datagrams > 0) views++;
        }
    }
}
