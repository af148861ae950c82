using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Matches;

/// <summary>Replays a match, and compares the client with the Go client that the match records.</summary>
internal static class Replay
{
    private const double Tolerance = 1e-3;

    public static void Run(Match match)
    {
        var subject = new Subject(match.Header);
        int line = 1;
        foreach (Update update in match.Updates)
        {
            line++;
            subject.Play(update);
            Expect($"line {line}: the events", subject.Events, update.Events);
            Expect($"line {line}: the results", subject.Results.Values, update.Results);
            Expect($"line {line}: the states", Describer.DescribeClient(subject.Client), update.State);
            Expect($"line {line}: the bytes sent", RowsOf(subject.Playback.TakeSent()), RowsOf(update.Sent));
            subject.Events.Clear();
            subject.Results.Clear();
        }
    }

    private static Row[] RowsOf(Traffic sent) =>
        (sent.Datagrams ?? [])
            .Prepend(sent.Stream ?? [])
            .Select(bytes => new Row(Convert.ToHexString(bytes)))
            .ToArray();

    private static void Expect(string what, IList<Row> got, Row[]? want)
    {
        want ??= [];
        int at = got.Zip(want).TakeWhile(pair => IsSame(pair.First, pair.Second)).Count();
        if (at == got.Count && at == want.Length) return;

        string Show(IEnumerable<Row> rows) => string.Join(' ', rows.Skip(at).Take(3));
        throw new InvalidDataException($"{what} differ from row {at}:\n got {Show(got)}\nwant {Show(want)}");
    }

    private static bool IsSame(Row got, Row want)
    {
        double[] numbers = got.Numbers ?? [];
        double[] wanted = want.Numbers ?? [];
        bool areNear = numbers.Zip(wanted).All(pair => Math.Abs(pair.First - pair.Second) <= Tolerance);
        return got.Text == want.Text && numbers.Length == wanted.Length && areNear;
    }
}
