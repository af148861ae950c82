#nullable enable

namespace Netgen.Internal
{
    /// <summary>Records whether the client has written to one cell, and whether that write has been sent.</summary>
    internal sealed class Write
    {
        /// <summary>The stamp that the server raises when it overrules a writer. A write must quote it.</summary>
        public const int StampOverride = 0;

        /// <summary>For a shared channel, the stamp with the low 32 bits of the player who wrote last.</summary>
        public const int StampWriter = 1;

        /// <summary>The live value as the runtime last set or saw it, with the server's stamps.</summary>
        public readonly State Value;

        /// <summary>
        /// What the live value packs to until the game writes to it. That is not always <see cref="Value"/>: a string
        /// that is not UTF-8 changes on being unpacked, and an empty blob packs to one that is not empty.
        /// </summary>
        public readonly State Untouched;

        /// <summary>Whether <see cref="Untouched"/> has been worked out since the server last set the value.</summary>
        public bool IsUntouchedKnown;

        /// <summary>Whether the value has yet to be sent.</summary>
        public bool IsUnsent;

        /// <summary>Whether the value has been sent only in a datagram.</summary>
        public bool MayBeLost;

        /// <summary>The serial with which the value was sent.</summary>
        public long Serial;

        /// <summary>Whether the next write to be sent is one with which the entity jumped.</summary>
        public bool HasUnsentTeleport;

        /// <summary>The serial of the last such write that was sent, or 0.</summary>
        public long TeleportSerial;

        /// <summary>The uptime at which that write was sent.</summary>
        public double TeleportSentAt;

        /// <summary>How many times gameplay had teleported the entity when the cell was last swept.</summary>
        public int TeleportsSeen;

        /// <summary>Whether the value is this client's own write, and not a value from the server.</summary>
        public bool IsOwn;

        /// <summary>Whether the server last sent the cell to a player who was not its owner.</summary>
        public bool LacksOwnerFields;

        /// <summary>The tick from which the channel's interval allows another write to be sent.</summary>
        private long dueAt;

        public Write(Cell cell)
        {
            Value = cell.Table.NewState();
            Untouched = cell.Table.NewState();
            TeleportsSeen = cell.Entity.Prediction.Teleports;
        }

        /// <summary>Takes a state from the server, and forgets any write that was waiting to be sent.</summary>
        public void SetFromServer(State state)
        {
            Value.Set(state.Lanes, 0, state.Blobs);
            IsOwn = IsUnsent = MayBeLost = HasUnsentTeleport = false;
            TeleportSerial = 0;
            IsUntouchedKnown = false;
        }

        /// <summary>
        /// Records that the game has written, given the packed live value. A blob that the game has not changed keeps
        /// the server's bytes. So do the lanes, if the game has changed none of them.
        /// </summary>
        public void SetFromGame(State live, int laneCount)
        {
            if (!LaneOps.Same(live.Lanes, Untouched.Lanes, 0, laneCount))
            {
                LaneOps.Copy(Value.Lanes, 0, live.Lanes, 0, laneCount);
            }
            for (int i = 0; i < live.Blobs.Length; i++)
            {
                if (!LaneOps.SameBytes(live.Blobs[i], Untouched.Blobs[i])) Value.Blobs[i] = live.Blobs[i];
            }
            Untouched.Set(live.Lanes, 0, live.Blobs);
            IsOwn = IsUnsent = true;
        }

        /// <summary>
        /// Reports whether a write may be sent on a tick. If so, it starts the interval until the next.
        /// </summary>
        public bool TakeTurn(long tick, long interval)
        {
            // If the turn is more than an interval ahead, the client's clock has jumped back.
            if (tick < dueAt && dueAt <= tick + interval) return false;
            dueAt = tick + interval;
            return true;
        }
    }
}
