// The port of subject.go, on a connection that plays back what the Go client received.

using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Netgen;
using static Matches.Describer;
using static Matches.Game;

namespace Matches;

internal sealed class Subject
{
    public readonly Client Client;
    public readonly Playback Playback = new();
    public readonly List<Row> Events = [];
    public readonly SortedList<int, Row> Results = [];
    public readonly List<Exception> Errors = [];

    /// <summary>Runs inside each of the client's callbacks that notes an event.</summary>
    public Action? OnEvent;

    private static readonly TimeSpan RequestTimeout = TimeSpan.FromMilliseconds(1500);

    private Pad pad;

    public Subject(Header header)
    {
        Client = new Client(Game.Protocol, new ClientConfig
        {
            Token = header.Token,
            Timeout = TimeSpan.FromMilliseconds(header.Timeout),
            Delay = TimeSpan.FromMilliseconds(header.Delay),
            SendRate = header.SendRate,
            InputDelay = header.InputDelay,
            Input = world =>
            {
                foreach (var (e, _) in PadCommand.Each(world)) PadCommand.Set(e, pad);
            },
            Step = header.HasStep ? Step : null,
            OnRestore = world => Note(Row.Of("restore", world.Tick)),
            OnError = error =>
            {
                Errors.Add(error);
                Note(Row.Of("error", CodeOf(error)));
            },
        });
        HeroChannel.SetSmoothing(Client.World, new Smoothing<Hero> { Snap = header.Snap });
        Watch(Client.World);
        Handle(Client.World);
    }

    /// <summary>Does an update's actions, and then updates the client with the update's bytes.</summary>
    public void Play(Update update)
    {
        pad = update.Pad;
        foreach (PlayerAction action in update.Actions ?? []) Perform(action);
        Playback.Feed(update);
        Client.UpdateAt(update.Now);
    }

    private void Note(Row row)
    {
        Events.Add(row);
        OnEvent?.Invoke();
    }

    private void Step(World world)
    {
        foreach (var (e, _) in PadCommand.Each(world))
        {
            if (e.Owner != world.Local || world.IsReplaying || !PadCommand.Pressed(e, p => p.Fire)) continue;
            world.Rewind(() =>
            {
                foreach (var (target, pose) in PoseChannel.All(world))
                {
                    Note(Row.Of("aim", NameOf(target)).With(pose.Pos.X));
                }
            });
        }
        Rules.Step(world);
    }

    private void Watch(World world)
    {
        world.WatchEntities(e => Note(Row.Of("came", NameOf(e))), e => Note(Row.Of("went", NameOf(e))));
        world.WatchOwners((e, old, current) => Note(Row.Of("owner", NameOf(e), old, current)));
        world.WatchCorrections(c =>
        {
            Row row = Row.Of("correction", NameOf(c.Entity), c.Channel, c.Tick, NameOf(c.Cause), c.Field);
            Note(row.With(c.Size, c.Predicted, c.Actual));
        });
        foreach (Describer channel in All) channel.Watch(world, Note);
    }

    private void Handle(World world)
    {
        TellRPC.Handle(world, (call, tell) => Note(Row.Of("tell", NameOf(call.Entity), tell.N)));
        BangRPC.Handle(world, (call, bang) => Note(Row.Of("bang", NameOf(call.Entity), bang.N)));
        QuizRPC.Handle(world, (_, quiz) =>
            quiz.N < 0 ? throw new Refusal("REFUSED", "too hard") : new Answer { N = 2 * quiz.N });
        SurveyRPC.Handle(world, (_, survey, send) =>
        {
            Note(Row.Of("survey", survey.N));
            for (int n = 0; n < survey.N; n++)
            {
                send(new Answer { N = n });
            }
        });
        new Log<Terrain, Dig>(TerrainRPC, DigRPC).Follow(
            world,
            (e, terrain) => Note(Row.Of("terrain", NameOf(e), terrain.N)),
            (e, dig) => Note(Row.Of("dig", NameOf(e), dig.N)));
    }

    private void Perform(PlayerAction action)
    {
        World world = Client.World;
        Entity e = world.Find(action.Entity)!;
        int n = action.N;
        Action perform = action.Do switch
        {
            "connect" => () => Client.Connect(Playback),
            "close" => Client.Close,
            "predictOwnOnly" => () => world.PredictOwnOnly = n != 0,
            "say" => () => SayRPC.Send(world, new Say { Text = new string('é', n) }),
            "sayAbout" => () => SayRPC.SendAbout(e, default),
            "ping" => () => PingRPC.Send(world, new Ping { N = n }),
            "ask" or "count" or "requestOwnership" => () => _ = NoteResult(action.Request, Request(action.Do, e, n)),
            "moveToken" or "teleportToken" => () => TokenChannel.Get(e).X = n / 16f,
            "moveBoard" => () => BoardChannel.Get(e).X = n / 16f,
            "vote" => () => SignChannel.Get(e).Votes = n,
            "rename" => () => LoadoutChannel.Get(e).Name = Row.Of("kit", n).Text,
            _ => throw new NotSupportedException(action.Do),
        };
        perform();
        if (action.Do == "teleportToken") e.Teleport();
    }

    private async Task<int> Request(string name, Entity e, int n)
    {
        World world = Client.World;
        if (name == "ask") return (await AskRPC.Call(world, new Ask { N = n }, RequestTimeout)).N;
        if (name == "count") return await CountRPC.Call(world, new Count { N = n }, a => Note(Row.Of("count", a.N)));
        await e.RequestOwnership();
        return 0;
    }

    /// <summary>A result is noted in time only if the code after an await runs inside the client's update.</summary>
    private async Task NoteResult(int request, Task<int> result)
    {
        try
        {
            Results.Add(request, Row.Of(request, await result));
        }
        catch (Refusal refusal)
        {
            Results.Add(request, Row.Of(request, refusal.Code));
        }
    }
}
