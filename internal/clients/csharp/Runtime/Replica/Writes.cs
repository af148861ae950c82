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

        /// <summary>Scratch memory for each writable channel, by its number.</summary>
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
            State untouched = Untouched(cell.Table, write);
            State? live = Pack(cell, untouched);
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
            bool isUnchanged = LaneOps.Same(live.Lanes, untouched.Lanes, 0, laneCount)
                && LaneOps.SameBlobs(live.Blobs, untouched.Blobs, isWhole ? layout.Blobs : layout.PublicBlobs);

            int teleports = cell.Entity.Prediction.Teleports;
            write.HasUnsentTeleport |= teleports != write.TeleportsSeen && (write.IsUnsent || !isUnchanged);
            write.TeleportsSeen = teleports;
            if (isUnchanged) return;

            if (cell.Table.IsSmoothed) Writers.Follow(cell);
            cell.NoteChange(known);
            write.SetFromGame(live, cell.Table.ValueLanes);
        }

        /// <summary>
        /// Packs a cell's live value into scratch memory, or returns null if the value cannot be sent.
        /// </summary>
        private State? Pack(Cell cell, State untouched)
        {
            State live = ScratchFor(cell.Table).Live;
            // Packing keeps a blob that has the right bytes already, and so allocates nothing for it.
            live.Set(untouched.Lanes, 0, untouched.Blobs);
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
        /// Returns <see cref="Write.Untouched"/>. After each new value from the server, it unpacks that value and packs
        /// it again.
        /// </summary>
        private State Untouched(Table table, Write write)
        {
            State known = write.Value;
            State untouched = write.Untouched;
            if (write.IsUntouchedKnown) return untouched;
            Box value = ScratchFor(table).Value;
            table.Layout.Unpack(value, known.Lanes, 0, known.Blobs, true);
            untouched.Set(known.Lanes, 0, known.Blobs);
            try
            {
                table.Layout.Pack(value, untouched.Lanes, 0, untouched.Blobs);
            }
            catch (FieldException)
            {
                // Unpacking has made two keys of a map equal. Packing the live value reports the same error.
            }
            write.IsUntouchedKnown = true;
            return untouched;
        }

        private (State Live, Box Value) ScratchFor(Table table)
        {
            if (scratch[table.Number].Live is null) scratch[table.Number] = (table.NewState(), table.Layout.Create());
            return scratch[table.Number];
        }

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
