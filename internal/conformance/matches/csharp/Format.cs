// The lines of a match's file. format.go describes each field.

using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.Json;

namespace Matches;

internal sealed record Header(
    int Format, string Token, int Timeout, int Delay, int SendRate, int InputDelay, bool HasStep, double Snap);

internal sealed record Update(
    PlayerAction[]? Actions,
    Pad Pad,
    double Now,
    Traffic Received,
    bool IsCut,
    Traffic Sent,
    Row[]? Events,
    Row[]? Results,
    Row[] State);

internal sealed record Traffic(byte[]? Stream, byte[][]? Datagrams);

internal sealed record PlayerAction(string Do, long Entity, int N, int Request);

internal sealed record Row(string Text, double[]? Numbers = null)
{
    public static Row Of(params object[] words) => new(string.Join(' ', words.Select(TextOf)));

    public Row With(params double[] numbers) => this with { Numbers = numbers };

    public override string ToString() => JsonSerializer.Serialize(this);

    private static string? TextOf(object word) =>
        word is bool fact ? (fact ? "true" : "false") : Convert.ToString(word, CultureInfo.InvariantCulture);
}

internal sealed record Match(string Name, Header Header, Update[] Updates)
{
    private static readonly JsonSerializerOptions Options = new(JsonSerializerDefaults.Web) { IncludeFields = true };

    public static Match Read(string path)
    {
        string[] lines = File.ReadAllLines(path);
        Header header = JsonSerializer.Deserialize<Header>(lines[0], Options)!;
        if (header.Format != 1) throw new InvalidDataException($"{path} has format {header.Format}");
        Update[] updates = lines.Skip(1).Select(line => JsonSerializer.Deserialize<Update>(line, Options)!).ToArray();
        return new Match(Path.GetFileName(path), header, updates);
    }
}
