using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Netgen.Internal;
using Netgen.Sessions;
using Netgen.Wire;

namespace Netgen.Tests;

internal static class CancellationTests
{
    [ModuleInitializer]
    internal static void Register() => Suite.Add(
        "Cancellation", AStreamStopsAtTheReplyThatCancelsIt, ACancelledLoadOfASceneIsReported);

    private static void AStreamStopsAtTheReplyThatCancelsIt()
    {
        var list = new Stream<Note, Note>("List", Note.Layout, Note.Layout);
        var world = new World(new Protocol("test", 0, 0, 0, 0, list), _ => { });
        Link link = world.Link = new Link(world);
        using var cancellation = new CancellationTokenSource();
        int replies = 0;
        void Cancel(Note reply)
        {
            replies++;
            cancellation.Cancel();
        }
        Task task = list.Call(world, default, Cancel, cancellation.Token);

        var frames = new FrameQueue();
        var payload = new Payload(new ErasedLayout<Note>(Note.Layout));
        var writer = new Writer();
        payload.Write(writer, payload.Hold(default(Note)));
        frames.PushFrame(FrameKind.Reply, 0, 0, 1, writer.Bytes());
        frames.PushFrame(FrameKind.Reply, 0, 0, 1, writer.Bytes());
        frames.PushFrame(FrameKind.End, 0, 0, 1, default);
        new Dispatcher(link).ReceiveAll(frames.Take(frames.Size).ToArray());
        link.Poll();
        while (world.EndedRequests.TryDequeue(out OutgoingCall? ended)) ended.CompleteTask();
        Assert.Equal((1, TaskStatus.Canceled), (replies, task.Status));
    }

    private static void ACancelledLoadOfASceneIsReported()
    {
        var errors = new List<Exception>();
        var scenes = new SceneProgress(_ => Task.FromCanceled(new CancellationToken(true)), errors.Add);
        scenes.Update(new World(SessionProtocol.Protocol, _ => { }), new Roster { SceneNumber = 1 });
        Assert.True(errors is [{ InnerException: TaskCanceledException }]);
    }
}
