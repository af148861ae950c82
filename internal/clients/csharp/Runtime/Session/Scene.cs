#nullable enable

namespace Netgen.Internal
{
    using System;
    using System.Threading.Tasks;

    /// <summary>Has the game load each new scene, and tells the host when the game has done so.</summary>
    internal sealed class SceneProgress
    {
        private readonly Func<string, Task>? onScene;
        private readonly Action<Exception> onError;
        /// <summary>
        /// The number of the latest scene that the game was told to load. Earlier scenes are forgotten.
        /// </summary>
        private ulong number;
        /// <summary>The loading of that scene. It is null once an update has seen it end.</summary>
        private Task? loading;
        /// <summary>
        /// The number of the latest scene that the host has been told about on the current connection.
        /// </summary>
        private ulong reported;

        public SceneProgress(Func<string, Task>? onScene, Action<Exception> onError)
        {
            this.onScene = onScene;
            this.onError = onError;
        }

        /// <summary>Runs in each update in which the player is playing.</summary>
        public void Update(World world, Roster roster)
        {
            if (roster.SceneNumber != number)
            {
                number = roster.SceneNumber;
                loading = Load(roster.Scene);
            }
            if (loading != null && !loading.IsCompleted) return;

            // A scene that has failed to load counts as loaded, so that the other players do not wait.
            Exception? failure = loading is { IsCanceled: true }
                ? new TaskCanceledException(loading)
                : loading?.Exception?.InnerException;
            loading = null;
            if (failure != null) onError(new InvalidOperationException($"OnScene: {failure.Message}", failure));
            if (reported == number) return;
            var loaded = new Sessions.SceneLoaded { Number = number };
            bool isSent = Sessions.SessionProtocol.SceneLoadedRPC.Send(world, loaded);
            if (isSent) reported = number;
        }

        /// <summary>Makes the next update tell the host again, because the message may have been lost.</summary>
        public void NoteDisconnect() => reported = 0;

        /// <summary>
        /// Calls the game. An exception ends up in the task, even if it is thrown at once. The game's task is not
        /// awaited, because the continuation could need the thread pool, which a WebGL build lacks.
        /// </summary>
        private Task Load(string scene)
        {
            try
            {
                return onScene?.Invoke(scene) ?? Task.CompletedTask;
            }
            catch (Exception thrown)
            {
                return Task.FromException(thrown);
            }
        }
    }
}
