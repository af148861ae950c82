#nullable enable

namespace Netgen.Internal
{
    using System;
    using System.Linq;
    using Netgen.Wire;

    /// <summary>Writes all that a client sends on one connection.</summary>
    internal sealed class Sender
    {
        /// <summary>The least time between two reports of the client's rollbacks.</summary>
        private const double RollbackReportInterval = 1000;

        /// <summary>The most bytes in the name of the field in such a report.</summary>
        private const int MaxFieldPath = 128;

        /// <summary>The most bytes of frames in one datagram: the largest unreliable payload, and its header.</summary>
        private const int MaxDatagramFrames = Limits.MaxUnreliable + 40;

        /// <summary>The most bytes that are offered to the stream at once, so a large message goes in parts.</summary>
        private const int MaxWrite = 32 << 10;

        public readonly SendSchedule Schedule;

        /// <summary>
        /// The reliable writes and calls whose order is settled. A call follows the writes before it.
        /// </summary>
        public readonly FrameQueue Ordered = new();

        /// <summary>Whether that queue is too long. New writes then wait and are merged, and calls wait too.</summary>
        public bool IsBackedUp;

        /// <summary>Whether unreliable calls must go in this update, even if it is no turn.</summary>
        public bool HasUrgentCalls;

        /// <summary>Whether the player is leaving, so that there will be no later chance to send anything.</summary>
        public bool IsLeaving;

        private readonly Connection connection;

        /// <summary>The stream's bytes that the transport has had no room for.</summary>
        private readonly ByteQueue outbox = new();

        private readonly DatagramWriter datagram;
        private readonly CommandSender commands;
        private readonly WriteSender writes;
        private readonly Writer report = new();

        /// <summary>The number of rollbacks that the server was last told of.</summary>
        private long reportedRollbacks;

        private double reportedAt = double.NegativeInfinity;

        /// <summary>Sends the hello.</summary>
        public Sender(Connection connection, string token)
        {
            this.connection = connection;
            Schedule = new SendSchedule(connection.Config.SendRate);
            datagram = new DatagramWriter(connection);
            commands = new CommandSender(connection, datagram);
            writes = new WriteSender(connection);
            Pieces.PushMessage(outbox, ClientHello.Encode(connection.World.Protocol, token));
            Flush();
        }

        /// <summary>Reports whether this update is a turn, given how many ticks it ran. It may send commands.</summary>
        public bool Start(long newTicks)
        {
            TickClock ticks = connection.Simulation.Ticks;
            int runLength = commands.ShortestRun();
            Schedule.UnsentTicks += newTicks;
            double hold = Schedule.LongestHold(ticks.Duration(1), runLength == 0 ? CommandRun.MaxRecent : runLength);
            ticks.ExpectedHold = ticks.Ticks(hold);

            if (Schedule.HasRate)
            {
                // Send early if another update like this one would leave more commands than fit in a datagram.
                bool isFull = runLength > 0 && newTicks > 0 && Schedule.UnsentTicks + newTicks > runLength;
                return isFull || (Schedule.UnsentTicks > 0 && Schedule.RateAllows(connection.World.Clock.Uptime));
            }
            // An acknowledgement waits for the next tick only if that tick is likely to send a datagram anyway.
            if (newTicks == 0) return !Schedule.ExpectsCommands && !Schedule.ExpectsFrames;

            Schedule.ExpectsCommands = runLength > 0 && ticks.IsSynced;
            if (Schedule.ExpectsCommands && !Schedule.ExpectsFrames)
            {
                // Nothing is likely to share the commands' datagram, so send it now, before the game's watchers run.
                commands.Write(Schedule);
                datagram.End();
                TakeTurn();
            }
            Schedule.ExpectsFrames = false;
            return true;
        }

        /// <summary>Ends an update. If that is no turn, it sends only calls, or nothing if there is a rate.</summary>
        public void Finish(bool isTurn, bool hasTicked)
        {
            long sentBefore = connection.Counts.BytesSent;
            if (connection is { Link: { } link, Source: { } source })
            {
                link.CollectReplies();
                HasUrgentCalls = !Schedule.HasRate && link.Unreliable.Size > 0;
                IsBackedUp = Ordered.Size > Limits.MaxPayload;
                writes.QueueAll(source.Writes, link, hasTicked, isTurn);
                ReportRollbacks(link);
                if (!IsBackedUp) Ordered.Push(link.Reliable.Take(Limits.MaxClientMessage));
                if (isTurn) commands.Write(Schedule);
                if (isTurn || HasUrgentCalls) SendUnreliable(link.Unreliable);
            }
            if (isTurn || !Schedule.HasRate) SendOrdered();
            if (isTurn) Acknowledge();
            // The turn counts as used only if something was sent. Otherwise the next data can be sent without waiting.
            if (isTurn && connection.Counts.BytesSent > sentBefore) TakeTurn();
        }

        private void TakeTurn()
        {
            Schedule.TakeTurn(connection.World.Clock.Uptime);
            connection.Simulation.Ticks.NoteSent();
        }

        /// <summary>
        /// Sends the waiting datagrams, and returns the rest of the stream, which ends with a goodbye.
        /// </summary>
        public ReadOnlySpan<byte> Farewell()
        {
            IsLeaving = true;
            IsBackedUp = false;
            if (connection is { Link: { } link, Source: { } source })
            {
                link.CollectReplies();
                writes.QueueAll(source.Writes, link, false, true);
                commands.Write(Schedule);
                SendUnreliable(link.Unreliable);
                Ordered.Push(link.Reliable.Take(link.Reliable.Size));
            }
            while (Ordered.Size > 0) Pieces.PushMessage(outbox, Ordered.Take(Limits.MaxClientMessage));
            Pieces.PushGoodbye(outbox);
            return outbox.View;
        }

        /// <summary>Sends a datagram if anything has arrived that the server has not been told of.</summary>
        public void Acknowledge()
        {
            if (connection.Source?.Acks.HasNews(connection.Receiver.Inbox.Read) ?? false) datagram.Send(default);
        }

        /// <summary>Sends the unreliable frames that are waiting, and any datagram that has been begun.</summary>
        private void SendUnreliable(FrameQueue unreliable)
        {
            while (unreliable.Size > 0)
            {
                datagram.Send(unreliable.Take(MaxDatagramFrames));
                Schedule.ExpectsFrames = true;
            }
            datagram.End();
        }

        /// <summary>Writes as many of the waiting reliable frames as the stream has room for.</summary>
        private void SendOrdered()
        {
            while (Flush() && Ordered.Size > 0) Pieces.PushMessage(outbox, Ordered.Take(Limits.MaxClientMessage));
        }

        /// <summary>
        /// Writes as much of the outbox as the stream has room for, and reports whether that was all.
        /// </summary>
        private bool Flush()
        {
            while (outbox.Size > 0)
            {
                int size = Math.Min(outbox.Size, MaxWrite);
                if (!connection.Transport.Write(outbox.View.Slice(0, size))) return false;
                outbox.Discard(size);
                connection.Counts.BytesSent += size;
            }
            return true;
        }

        /// <summary>Tells the server's inspector of the client's rollbacks, and of the largest correction.</summary>
        private void ReportRollbacks(Link link)
        {
            Reconciler reconciler = connection.Simulation.Reconciler;
            double now = link.World.Clock.Uptime;
            (string Field, float Size)? largest = reconciler.Log.Largest;
            bool hasNews = largest is not null || reconciler.Rollbacks != reportedRollbacks;
            if (!hasNews || now - reportedAt < RollbackReportInterval || link.Reliable.Size >= Limits.MaxQueue) return;
            reportedRollbacks = reconciler.Rollbacks;
            reportedAt = now;
            reconciler.Log.Largest = null;

            report.Reset();
            if (largest is not null)
            {
                report.Bits(BitConverter.SingleToInt32Bits(largest.Value.Size), 32);
                report.Text(Utf8Text.Cut(largest.Value.Field, MaxFieldPath));
            }
            link.Reliable.PushFrame(FrameKind.Notice, Frame.RollbacksNumber, 0, reportedRollbacks, report.Bytes());
        }
    }
}
