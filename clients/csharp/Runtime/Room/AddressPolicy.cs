#nullable enable

namespace Netgen.Internal
{
    /// <summary>Keeps every connection of a room's client as safe as the address that the game gave.</summary>
    internal sealed class AddressPolicy
    {
        /// <summary>The fingerprint that ends the game's URL, if there is one. Servers' addresses have none.</summary>
        private readonly string? fingerprint;

        public AddressPolicy(string entry)
        {
            fingerprint = Address.FingerprintIn(entry);
        }

        /// <summary>Returns what the dialer is given for an address.</summary>
        public string Apply(string address)
        {
            return fingerprint == null ? address : Address.WithFingerprint(address, fingerprint);
        }
    }
}
