using System;
using Netgen;

namespace Bench
{
    /// <summary>A connection that is handed its packets, and that drops whatever is sent.</summary>
    internal sealed class FedConnection : IDialer, IConnection
    {
        private ReadOnlyMemory<byte> stream;
        private ReadOnlyMemory<byte[]> datagrams;

        public void Feed(Packets arrived)
        {
            stream = arrived.Stream;
            datagrams = arrived.Datagrams;
        }

        public IConnection Dial() => this;

        public int Receive(Span<byte> buffer)
        {
            int size = Math.Min(stream.Length, buffer.Length);
            stream.Span[..size].CopyTo(buffer);
            stream = stream[size..];
            return size;
        }

        public bool TryReceiveDatagram(Span<byte> buffer, out int length)
        {
            length = 0;
            if (datagrams.IsEmpty) return false;
            length = datagrams.Span[0].Length;
            datagrams.Span[0].CopyTo(buffer);
            datagrams = datagrams[1..];
            return true;
        }

        public void SendDatagram(ReadOnlySpan<byte> data)
        {
        }

        public bool Write(ReadOnlySpan<byte> data) => true;

        public void HangUp(ReadOnlySpan<byte> last)
        {
        }
    }
}
