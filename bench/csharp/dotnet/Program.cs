// Replays a recording into a new client for each line of input, and prints what it measured. See ../replayer.go.

using System;
using System.Diagnostics;
using System.Text.Json;
using Bench;

Recording? recording = null;
while (Console.ReadLine() is string line)
{
    recording = JsonSerializer.Deserialize<Recording>(line) ?? recording!;
    var player = new Player(recording);
    player.Play(recording.WarmUp);

    long rollbacksBefore = player.Rollbacks;
    long bytesBefore = GC.GetAllocatedBytesForCurrentThread();
    long start = Stopwatch.GetTimestamp();
    player.Play(recording.Frames);
    TimeSpan elapsed = Stopwatch.GetElapsedTime(start);
    long bytes = GC.GetAllocatedBytesForCurrentThread() - bytesBefore;

    Console.WriteLine(JsonSerializer.Serialize(new
    {
        Elapsed = (long)elapsed.TotalNanoseconds,
        Bytes = bytes,
        Rollbacks = player.Rollbacks - rollbacksBefore,
        Problem = player.FindProblem(),
    }));
}
