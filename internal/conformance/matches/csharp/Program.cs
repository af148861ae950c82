// Replays each match in the folder that the argument names. The first few are also replayed with faults.

using System;
using System.IO;
using System.Linq;
using Matches;

const int DamagedMatches = 4;

string[] paths = Directory.GetFiles(args[0]).Order(StringComparer.Ordinal).ToArray();
int failures = 0;
for (int i = 0; i < paths.Length; i++)
{
    Match match = Match.Read(paths[i]);
    try
    {
        Replay.Run(match);
        if (i == 0) Requests.Run(match);
        if (i >= DamagedMatches) continue;
        Damaged.DamageBytes(match);
        Damaged.EndFromCallbacks(match);
    }
    catch (InvalidDataException failure)
    {
        Console.WriteLine($"{match.Name}: {failure.Message}");
        failures++;
    }
}
Console.WriteLine($"{paths.Length - failures} of {paths.Length} matches passed");
return failures == 0 && paths.Length > 0 ? 0 : 1;
