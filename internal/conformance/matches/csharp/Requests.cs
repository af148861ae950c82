using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Netgen;
using Netgen.Internal;
using Netgen.Wire;
using static Matches.Game;

namespace Matches;

/// <summary>Tests what only C# has: tasks, tokens and threads. A match serves to get a client connected.</summary>
internal static class Requests
{
    public static void Run(Match match)
    {
        AnotherThreadMayCancel(match);
        ClosingFaultsTheTask(match);
        AnAnswerMayBeMadeOnAnotherThread(match);
        AServerWithNoRootIsRefusedAsAZone(match);
    }

    private static void AnotherThreadMayCancel(Match match)
    {
        Client client = Connected(match);
        using var source = new CancellationTokenSource();
        Task<Answer> answer = AskRPC.Call(client.World, default, source.Token);
        async Task<int> ThreadAfterAwait()
        {
            await Task.WhenAny(answer);
            client.Update(TimeSpan.Zero);
            return Environment.CurrentManagedThreadId;
        }
        Task<int> thread = ThreadAfterAwait();

        Task.Run(source.Cancel).Wait();
        Check(!answer.IsCompleted);
        client.Update(TimeSpan.Zero);
        Check(answer.IsCanceled && client.World.Link!.Requests.Count == 0);
        Check(thread.IsCompleted && thread.Result == Environment.CurrentManagedThreadId);
        Check(AskRPC.Call(client.World, default, source.Token).IsCanceled);
    }

    private static void ClosingFaultsTheTask(Match match)
    {
        Client client = Connected(match);
        Task<Answer> answer = AskRPC.Call(client.World, default, Timeout.InfiniteTimeSpan);
        client.Dispose();
        Check(answer.Exception?.InnerException is Refusal { Code: "NOT_CONNECTED" });
        Check(AskRPC.Call(client.World, default).Exception?.InnerException is Refusal { Code: "NOT_CONNECTED" });
    }

    private static void AnAnswerMayBeMadeOnAnotherThread(Match match)
    {
        Client client = Connected(match);
        Link link = client.World.Link!;
        TaskCompletionSource<Answer>[] answers = [new(), new(), new()];
        var tokens = new CancellationToken[answers.Length];
        QuizRPC.HandleAsync(client.World, (call, quiz) =>
        {
            tokens[quiz.N - 1] = call.Cancellation;
            return answers[quiz.N - 1].Task;
        });
        Method method = Array.Find(client.World.Methods, other => other.Spec.Name == QuizRPC.Name)!;
        var frames = new FrameQueue();
        for (int n = 0; n < answers.Length; n++)
        {
            byte[] payload = QuizCodec.EncodeDelta(new Quiz { N = n + 1 });
            frames.PushFrame(FrameKind.Call, method.Number, 0, 100 + n, payload);
        }
        frames.PushFrame(FrameKind.Cancel, 0, 0, 102, default);
        new Dispatcher(link).ReceiveAll(frames.View);
        Check(!tokens[0].IsCancellationRequested && tokens[2].IsCancellationRequested);

        link.Reliable.Discard(link.Reliable.Size);
        Task.Run(() => answers[0].SetResult(new Answer { N = 7 })).Wait();
        answers[1].SetException(new Refusal("REFUSED"));
        answers[2].SetResult(default);
        Check(link.Reliable.Size == 0);
        link.Poll();

        var reader = new Reader();
        ArraySegment<byte> sent = link.Reliable.View;
        Frame reply = Frame.Take(ref sent, reader);
        Frame end = Frame.Take(ref sent, reader);
        Check(reply is { Kind: FrameKind.Reply, Serial: 100 } && AnswerCodec.DecodeDelta(reply.Payload).N == 7);
        Check(end is { Kind: FrameKind.End, Serial: 101 });
        Check(Refusals.Read(reader.Reset(end.Payload)).Code == "REFUSED");
        Check(sent.Count == 0 && link.Servings.Count == 0);
    }

    private static void AServerWithNoRootIsRefusedAsAZone(Match match)
    {
        var stream = new ByteQueue();
        long[][] welcomeAndEmptyWorld = [[1, 29, 0, 0], [0, 0, 0, 0]];
        foreach (long[] counts in welcomeAndEmptyWorld)
        {
            var writer = new Writer();
            foreach (long count in counts) writer.Count(count);
            Pieces.PushMessage(stream, writer.Bytes());
        }
        var subject = new Subject(match.Header);
        subject.Play(match.Updates[0] with { Received = new Traffic([.. stream.View], null) });
        Check(subject.Client.Error?.Code == "WIRE_MISMATCH");
    }

    private static Client Connected(Match match)
    {
        var subject = new Subject(match.Header);
        for (int i = 0; subject.Client.State != ClientState.Connected; i++) subject.Play(match.Updates[i]);
        return subject.Client;
    }

    private static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string condition = "")
    {
        if (!holds) throw new InvalidDataException($"this is false: {condition}");
    }
}
