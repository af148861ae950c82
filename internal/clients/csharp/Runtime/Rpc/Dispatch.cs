#nullable enable

namespace Netgen.Internal
{
    using System;
    using System.Linq;
    using System.Threading;
    using Netgen.Wire;

    /// <summary>Passes the server's frames to the game's handlers.</summary>
    internal sealed class Dispatcher
    {
        private readonly Link link;
        private readonly World world;
        private readonly Reader reader = new();

        public Dispatcher(Link link)
        {
            this.link = link;
            world = link.World;
        }

        /// <summary>Returns the refusal for a server that has shown itself to be one zone of a larger world.</summary>
        public static Refusal RefuseZones() =>
            new("WIRE_MISMATCH", "this server is part of a world of zones, which only the Go client can join");

        /// <summary>Gives an empty base to each log that the root has had, because it outlives a connection.</summary>
        public static void ResetRootLogs(World world)
        {
            var empty = new Frame { Kind = FrameKind.LogBase, About = Entity.RootId };
            foreach (Method method in world.Methods)
            {
                if (method.IsRootLog) ReceiveLogFrame(world, method, empty, new Reader());
                method.IsRootLog = false;
            }
        }

        /// <summary>Acts on a run of frames until the link is closed. It throws if one breaks the protocol.</summary>
        public void ReceiveAll(ArraySegment<byte> run)
        {
            while (run.Count > 0 && !link.IsClosed)
            {
                Frame frame = Frame.Take(ref run, reader);
                reader.Reset(frame.Payload);
                Receive(frame);
            }
        }

        /// <summary>Acts on one frame, whose payload the reader has.</summary>
        private void Receive(in Frame frame)
        {
            switch (frame.Kind)
            {
                case FrameKind.Reply or FrameKind.End:
                    ReceiveAnswer(frame);
                    break;
                case FrameKind.Cancel:
                    link.FindServing(frame.Serial)?.Forget();
                    break;
                case FrameKind.Notice:
                    ReceiveNotice();
                    break;
                case FrameKind.Write:
                    throw RefuseZones();
                case FrameKind.Call:
                    ReceiveCall(MethodOf(frame), frame);
                    break;
                default:
                    ReceiveLogFrame(world, MethodOf(frame), frame, reader);
                    break;
            }
        }

        private Method MethodOf(in Frame frame) =>
            frame.Number < world.Methods.Length
                ? world.Methods[frame.Number]
                : throw new WireException($"a frame has the unknown RPC {frame.Number}");

        private void ReceiveNotice()
        {
            string subject = Refusals.Printable(reader.Text(Limits.MaxReason));
            Refusal cause = Refusals.Read(reader);
            world.Faults.Defer(new InvalidOperationException($"the server refused {subject}: {cause.Message}", cause));
            world.Faults.Flush();
        }

        /// <summary>Reads a payload, which has no fields if it is null. It throws a refusal to be sent back.</summary>
        private Box? Decode(Payload? payload)
        {
            try
            {
                if (payload is null) Payload.ReadStart(reader);
                return payload?.Read(reader);
            }
            catch (Exception thrown)
            {
                throw Refusal.AsMalformed(thrown);
            }
        }

        private void ReceiveAnswer(in Frame frame)
        {
            OutgoingCall? request = link.FindRequest(frame.Serial);
            // An earlier reply's callback may have cancelled the request, which the next poll then ends.
            if (request is null || request.IsCancelled) return;
            bool isStream = request.Method.Spec.Kind == MethodKind.Stream;
            if (frame.Kind == FrameKind.End)
            {
                link.Finish(request, frame.Payload.Count == 0 && isStream ? null : Refusals.Read(reader));
                return;
            }

            request.HeardAt = world.Clock.Uptime;
            try
            {
                Box? reply = Decode(request.Method.Reply);
                if (reply is not null) request.TakeReply(reply);
                if (!isStream) link.Finish(request, null);
            }
            catch (Exception thrown)
            {
                link.Abort(request, thrown);
            }
        }

        private void ReceiveCall(Method method, in Frame frame)
        {
            Serving? serving = frame.Serial == 0 ? null : new Serving(link, method, frame.Serial);
            Entity? entity = world.Store.Find(frame.About);
            string? refused = CodeToRefuse(method, serving is not null, frame.About != 0 && entity is null);
            if (refused is not null)
            {
                serving?.Fail(new Refusal(refused));
                return;
            }
            if (entity is not null && world.Effects.TakePlayed(method.Number, frame.About)) return;

            try
            {
                Box value = Decode(method.Argument)!;
                if (serving is not null) link.Servings.Add(serving);
                method.Handler!(new Call(entity, serving?.Cancellation ?? CancellationToken.None), value, serving);
            }
            catch (Exception thrown)
            {
                if (serving is null) link.RefusalFor(method, thrown);
                else serving.Fail(thrown);
            }
        }

        /// <summary>Returns the code with which a call is refused before its handler runs, or null.</summary>
        private string? CodeToRefuse(Method method, bool wantsReply, bool isAboutUnknown)
        {
            if (!method.Spec.ToClients) return "WRONG_DIRECTION";
            if (wantsReply == (method.Spec.Kind == MethodKind.Message)) return "MALFORMED";
            if (wantsReply && link.Servings.Count >= Limits.MaxCalls) return "TOO_MANY_CALLS";
            if (method.Handler is null) return "NO_HANDLER";
            return isAboutUnknown ? "UNKNOWN_ENTITY" : null;
        }

        private static void ReceiveLogFrame(World world, Method method, in Frame frame, Reader reader)
        {
            Entity? entity = world.Find(frame.About);
            if (method.Follower is not { } follower || entity is null) return;
            method.IsRootLog |= frame.About == Entity.RootId;
            try
            {
                Payload start = follower.Base.Argument!;
                if (frame.Kind == FrameKind.LogEvent) follower.Apply(entity, method.Argument!.Read(reader));
                else follower.Reset(entity, frame.Payload.Count == 0 ? start.HoldZero() : start.Read(reader));
            }
            catch (Exception thrown)
            {
                world.Faults.Blame($"the log of {method.Spec.Name}", thrown);
            }
        }
    }
}
