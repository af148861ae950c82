// Package layering defines an analyzer that keeps networking out of gameplay, so
// that one simulation runs in single player, on a server, in a client and in tests.
//
// A package that has a //net: directive or imports runtime/world is gameplay,
// unless //net:layer says that it is contracts or an adapter. Gameplay and
// contracts may not import networking, directly or through packages of the same
// module, and contracts may not import gameplay. Commands and tests are exempt.
// "//net:debt reason" on an import line excuses that import.
package layering
