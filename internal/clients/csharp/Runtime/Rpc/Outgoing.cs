#nullable enable

namespace Netgen.Internal
{
    using System;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>A request of this client's that waits for its answer.</summary>
    internal abstract class OutgoingCall
    {
        public static readonly TimeSpan DefaultTimeout = TimeSpan.FromSeconds(10);

        public readonly Method Method;
        public long Serial;

        /// <summary>The uptime at which the request was sent, or last had a reply.</summary>
        public double HeardAt;

        /// <summary>Why the request has failed, if it has.</summary>
        public Exception? Failure;

        /// <summary>
        /// How long the server may be silent about the request. There is no limit unless it is positive.
        /// </summary>
        private readonly double timeout;

        protected OutgoingCall(Method method, TimeSpan timeout, CancellationToken cancellation)
        {
            Method = method;
            this.timeout = timeout.TotalMilliseconds;
            Cancellation = cancellation;
        }

        public bool IsCancelled => Cancellation.IsCancellationRequested;

        protected CancellationToken Cancellation { get; }

        /// <summary>Returns why the client should no longer wait, or null if it should.</summary>
        public Exception? ReasonToAbort(double now)
        {
            if (IsCancelled) return new OperationCanceledException(Cancellation);
            return timeout > 0 && now - HeardAt >= timeout ? new Refusal("TIMED_OUT") : null;
        }

        public abstract void TakeReply(Box reply);

        /// <summary>Completes the request's task, which runs the code that awaits it.</summary>
        public abstract void CompleteTask();

        /// <summary>Queues the request. It throws if the request cannot be sent.</summary>
        protected void Send(World world, Box? value, long about)
        {
            Link? link = world.Link;
            Cancellation.ThrowIfCancellationRequested();
            if (world.IsReplaying) throw new Refusal("CANCELED", "the first run of the tick has sent the request");
            if (link is null || link.IsClosed) throw new Refusal("NOT_CONNECTED");
            if (link.Requests.Count >= Limits.MaxCalls) throw new Refusal("TOO_MANY_CALLS");
            Serial = ++link.LastSerial;
            if (!link.Send(Method, value, about, Serial)) throw new Refusal("QUEUE_FULL");
            HeardAt = world.Clock.Uptime;
            link.Requests.Add(this);
        }
    }

    /// <summary>A request together with its task.</summary>
    internal sealed class OutgoingCall<TResult> : OutgoingCall
        where TResult : struct
    {
        /// <summary>Returns the task's result so far, given the result before a reply and that reply.</summary>
        public Func<TResult, Box, TResult>? Fold;

        /// <summary>
        /// Its continuations run at once, on the thread that updates the client. If they were made asynchronous, a
        /// program with no synchronization context would run them on the thread pool, where the world is not safe.
        /// </summary>
        private readonly TaskCompletionSource<TResult> completion = new();

        private TResult result;

        public OutgoingCall(Method method, TimeSpan timeout, CancellationToken cancellation)
            : base(method, timeout, cancellation)
        {
        }

        /// <summary>Sends the request. If that fails, the task has already faulted.</summary>
        public Task<TResult> Start(World world, Box? value, long about)
        {
            try
            {
                Send(world, value, about);
            }
            catch (Exception thrown)
            {
                Failure = thrown;
                CompleteTask();
            }
            return completion.Task;
        }

        public override void TakeReply(Box reply) => result = Fold?.Invoke(result, reply) ?? result;

        public override void CompleteTask()
        {
            if (Failure is null) completion.SetResult(result);
            else if (Failure is OperationCanceledException) completion.TrySetCanceled(Cancellation);
            else completion.SetException(Failure);
        }
    }
}
