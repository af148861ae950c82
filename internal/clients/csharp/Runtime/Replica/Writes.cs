#nullable enable

namespace Netgen.Internal
{
    using System;
    using Netgen.Wire;

    /// <summary>
    /// The client's side of the channels that it may write. It finds what gameplay has written. When the server sends
    /// one of those writes back, it keeps that value from undoing a later write.
    /// </summary>
    internal sealed class Writes
    {
        /// <summary>The writable channels.</summary>
        public readonly Table[] Tables;

        private readonly Faults faults;

        /// <summary>Scratch memory for each of those, by number.</summary>
        private readonly (State Live, Box Value)[] scratch;

        public Writes(World world)
        {
            faults = world.Faults;
            Tables = Array.FindAll(world.Store.Tables, table => table.IsWritable);
            scratch = new (State, Box)[world.Store.Tables.Length];
        }

        /// <summary>Compares each cell that the player may write with what was last seen of it.</summary>
        public void Sweep()
        {
            foreach (Table table in Tables)
            {
                foreach (Cell cell in table.Cells)
                {
                    if (cell.MayWrite && cell.Write is not null) SweepCell(cell, cell.Write);
                }
            }
        }

        private void SweepCell(Cell cell, Write write)
        {
            State known = write.Value;
            State? live = Pack(cell, known);
            if (live is null)
            {
                // The server will never have this value, so the client must not keep it.
                cell.Table.Layout.Unpack(cell.Value, known.Lanes, 0, known.Blobs, cell.Entity.IsOwn);
                return;
            }
            // Only the owner can write the owner fields.
            bool isWhole = cell.Entity.IsOwn && !write.LacksOwnerFields;
            Layout layout = cell.Table.Layout.Wire;
            int laneCount = isWhole ? layout.Lanes : layout.PublicLanes;
            int blobCount = isWhole ? layout.Blobs : layout.PublicBlobs;
            bool isUnchanged = SameState(live, known, laneCount, blobCount);
            if (!isUnchanged)
            {
                KeepUntouched(cell, write, live, laneCount);
                isUnchanged = SameState(live, known, laneCount, blobCount);
            }

            int teleports = cell.Entity.Prediction.Teleports;
            write.HasUnsentTeleport |= teleports != write.TeleportsSeen && (write.IsUnsent || !isUnchanged);
            write.TeleportsSeen = teleports;
            if (isUnchanged) return;

            if (cell.Table.IsSmoothed) Writers.Follow(cell);
            cell.NoteChange(known);
            known.Set(live.Lanes, 0, live.Blobs);
            write.IsOwn = write.IsUnsent = true;
        }

        /// <summary>
        /// Returns a cell's live value as a state with the known stamps, or null if it cannot be sent.
        /// </summary>
        private State? Pack(Cell cell, State known)
        {
            State live = ScratchFor(cell.Table).Live;
            live.Set(known.Lanes, 0, known.Blobs);
            try
            {
                faults.NoteClamped(cell.Table.Layout.Pack(cell.Value, live.Lanes, 0, live.Blobs));
            }
            catch (FieldException thrown)
            {
                faults.Blame(cell.Table.Spec.Name, thrown);
                return null;
            }
            return live;
        }

        /// <summary>
        /// Puts the server's own lanes and blobs into a live state, wherever the game has left them alone. Some do not
        /// pack to what they were unpacked from, such as a string that is not UTF-8 or an empty blob, and would look
        /// like a write.
        /// </summary>
        private void KeepUntouched(Cell cell, Write write, State live, int laneCount)
        {
            State repacked = Repack(cell, write);
            if (LaneOps.Same(live.Lanes, repacked.Lanes, 0, laneCount))
            {
                LaneOps.Copy(live.Lanes, 0, cell.Lanes, 0, laneCount);
            }
            for (int i = 0; i < live.Blobs.Length; i++)
            {
                if (LaneOps.SameBytes(live.Blobs[i], repacked.Blobs[i])) live.Blobs[i] = cell.Blobs[i];
            }
        }

        /// <summary>Returns the state that the server last sent, after it has been unpacked and packed again.</summary>
        private State Repack(Cell cell, Write write)
        {
            State repacked = write.Repacked ??= cell.Table.NewState();
            if (write.IsRepacked) return repacked;
            Box value = ScratchFor(cell.Table).Value;
            cell.Table.Layout.Unpack(value, cell.Lanes, 0, cell.Blobs, true);
            try
            {
                cell.Table.Layout.Pack(value, repacked.Lanes, 0, repacked.Blobs);
            }
            catch (FieldException)
            {
                // Two keys of a map have become equal here. The game has replaced that map, since the live value packs.
                repacked.Set(cell.Lanes, 0, cell.Blobs);
            }
            write.IsRepacked = true;
            return repacked;
        }

        private (State Live, Box Value) ScratchFor(Table table)
        {
            if (scratch[table.Number].Live is null) scratch[table.Number] = (table.NewState(), table.Layout.Create());
            return scratch[table.Number];
        }

        private static bool SameState(State a, State b, int laneCount, int blobCount) =>
            LaneOps.Same(a.Lanes, b.Lanes, 0, laneCount) && LaneOps.SameBlobs(a.Blobs, b.Blobs, blobCount);

        /// <summary>Puts a cell back to the server's last value, after a write that cannot be sent.</summary>
        public static void Undo(Cell cell, Write write)
        {
            cell.NoteChange(write.Value);
            write.SetFromServer(cell);
            cell.Load(cell.Entity.IsOwn);
        }

        /// <summary>Takes the server's state for a writable cell.</summary>
        public void Receive(Cell cell, int[] lanes, int at, byte[][] blobs, bool isOwner, Box? unpacked)
        {
            Write write = cell.Write ??= new Write(cell);
            // A handler may have written since the last sweep.
            if (!cell.IsFresh && cell.MayWrite) SweepCell(cell, write);
            write.LacksOwnerFields = !cell.Entity.IsOwn;
            write.IsRepacked = false;
            if (IsEcho(cell, write, lanes, at, blobs))
            {
                cell.Set(lanes, at, blobs);
                return;
            }

            bool isNews = cell.Table.IsSmoothed && (cell.IsFresh || !cell.HasSameValue(write.Value, lanes, at, blobs));
            if (isNews) Writers.BeforeRemoteWrite(cell);
            cell.Adopt(write.Value, lanes, at, blobs, isOwner, unpacked);
            if (isNews) Writers.AfterRemoteWrite(cell);
            write.SetFromServer(cell);
        }

        /// <summary>Reports whether a state only repeats something that this client wrote.</summary>
        private static bool IsEcho(Cell cell, Write write, int[] lanes, int at, byte[][] blobs)
        {
            int overrides = cell.Table.ValueLanes + Write.StampOverride;
            if (!write.IsOwn || !cell.MayWrite || lanes[at + overrides] != write.Value.Lanes[overrides]) return false;
            int writer = lanes[at + cell.Table.ValueLanes + Write.StampWriter];
            if (!cell.Table.IsShared || writer == unchecked((int)cell.Entity.World.Local)) return true;
            return LaneOps.Same(cell.Lanes, lanes, at, cell.Lanes.Length)
                && LaneOps.SameBlobs(cell.Blobs, blobs, blobs.Length);
        }
    }
}
