using System;
using System.Collections.Generic;
using System.IO;
using Netgen;

namespace Matches;

/// <summary>Gives a client the bytes of one update at a time, and keeps what the client sends.</summary>
internal sealed class Playback : IDialer, IConnection
{
    private readonly List<byte> written = [];
    private readonly List<byte[]> sent = [];
    private MemoryStream stream = new();
    private Queue<byte[]> datagrams = [];
    private bool isCut;

    public void Feed(Update update)
    {
        stream = new MemoryStream(update.Received.Stream ?? []);
        datagrams = new Queue<byte[]>(update.Received.Datagrams ?? []);
        isCut = update.IsCut;
    }

    /// <summary>Returns all that the client has sent since the last call.</summary>
    public Traffic TakeSent()
    {
        var traffic = new Traffic([.. written], [.. sent]);
        written.Clear();
        sent.Clear();
        return traffic;
    }

    public IConnection Dial() => this;

    public int Receive(Span<byte> buffer)
    {
        int size = stream.Read(buffer);
        return size == 0 && isCut ? throw new EndOfStreamException() : size;
    }

    public bool TryReceiveDatagram(Span<byte> buffer, out int length)
    {
        bool hasArrived = datagrams.TryDequeue(out byte[]? datagram);
        length = datagram?.Length ?? 0;
        datagram.CopyTo(buffer);
        return hasArrived;
    }

    public void SendDatagram(ReadOnlySpan<byte> data) => sent.Add(data.ToArray());

    public bool Write(ReadOnlySpan<byte> data)
    {
        written.AddRange(data);
        return true;
    }

    public void HangUp(ReadOnlySpan<byte> last) => Write(last);
}
