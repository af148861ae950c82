#nullable enable

namespace Netgen.Internal
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Net.WebSockets;
    using System.Security.Cryptography;
    using System.Text;
    using System.Threading;
    using System.Threading.Tasks;
    using Netgen.Wire;

    /// <summary>Makes the opening handshake of a WebSocket, as section 4.1 of RFC 6455 gives it.</summary>
    internal static class Upgrade
    {
        /// <summary>The most bytes in the server's response.</summary>
        private const int MaxResponse = 16 << 10;
        private const string AcceptSuffix = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

        /// <summary>
        /// Turns a stream into a WebSocket. The server may agree to the subprotocol, or go without it.
        /// </summary>
        public static async Task<WebSocket> Run(Stream stream, Uri url, string? subprotocol)
        {
            var nonce = new byte[16];
            RandomNumberGenerator.Fill(nonce);
            string key = Convert.ToBase64String(nonce);
            byte[] request = Encoding.ASCII.GetBytes(Request(url, key, subprotocol));
            await stream.WriteAsync(request).ConfigureAwait(false);

            string response = await ReadResponse(stream).ConfigureAwait(false);
            string? agreed = Check(response, key, subprotocol);
            return WebSocket.CreateFromStream(stream, isServer: false, agreed, Timeout.InfiniteTimeSpan);
        }

        private static string Request(Uri url, string key, string? subprotocol)
        {
            string host = url.HostNameType == UriHostNameType.IPv6 ? url.Host : url.IdnHost;
            string authority = url.IsDefaultPort ? host : FormattableString.Invariant($"{host}:{url.Port}");
            return $"GET {url.PathAndQuery} HTTP/1.1\r\nHost: {authority}\r\n"
                + "Connection: Upgrade\r\nUpgrade: websocket\r\n"
                + $"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n"
                + (subprotocol == null ? "" : $"Sec-WebSocket-Protocol: {subprotocol}\r\n")
                + "\r\n";
        }

        /// <summary>Reads the response one byte at a time, so that the first frame stays in the stream.</summary>
        private static async Task<string> ReadResponse(Stream stream)
        {
            var bytes = new byte[MaxResponse];
            for (int size = 1; size <= bytes.Length; size++)
            {
                int read = await stream.ReadAsync(bytes.AsMemory(size - 1, 1)).ConfigureAwait(false);
                if (read == 0) throw new IOException("the server closed the connection without an answer");
                if (size >= 4 && Encoding.ASCII.GetString(bytes, size - 4, 4) == "\r\n\r\n")
                {
                    return Encoding.ASCII.GetString(bytes, 0, size - 4);
                }
            }
            throw new IOException("the server's answer is too long for a WebSocket's");
        }

        /// <summary>Throws unless a response accepts the request, and returns the subprotocol that it names.</summary>
        private static string? Check(string response, string key, string? subprotocol)
        {
            string[] lines = response.Split("\r\n");
            if (!lines[0].StartsWith("HTTP/1.1 101", StringComparison.Ordinal))
            {
                string status = Refusals.Printable(Utf8Text.Cut(lines[0], 100));
                const string advice = "check the URL's scheme, port and path, which is /play on a server of rooms";
                throw new IOException($"the server answered \"{status}\"; {advice}");
            }

            var headers = new Dictionary<string, string>(StringComparer.OrdinalIgnoreCase);
            foreach (string line in lines)
            {
                string[] parts = line.Split(':', 2);
                if (parts.Length == 2) headers[parts[0]] = parts[1].Trim();
            }
            headers.TryGetValue("Upgrade", out string? upgrade);
            headers.TryGetValue("Sec-WebSocket-Accept", out string? accept);
            headers.TryGetValue("Sec-WebSocket-Protocol", out string? agreed);
            bool fits = "websocket".Equals(upgrade, StringComparison.OrdinalIgnoreCase)
                && accept == AcceptFor(key)
                && (agreed == null || agreed == subprotocol)
                && !headers.ContainsKey("Sec-WebSocket-Extensions");
            return fits ? agreed : throw new IOException("the server's answer does not fit the request");
        }

        private static string AcceptFor(string key)
        {
            using var sha1 = Algorithms.NewSha1();
            return Convert.ToBase64String(sha1.ComputeHash(Encoding.ASCII.GetBytes(key + AcceptSuffix)));
        }
    }
}
