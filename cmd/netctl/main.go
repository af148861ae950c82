// Command netctl is a tool for the people who run and support a game's servers. It handles recordings, keys, licences,
// tickets, audits, repairs and support bundles. It needs no network and none of the game's code.
package main

import (
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/alecthomas/kong"
)

// commands is the tree of subcommands, from which kong builds the command-line parser.
type commands struct {
	Key     keyCommand `cmd:"" help:"Make a key, as NAME.key and NAME.pub."`
	Licence struct {
		Issue   issueLicenceCommand  `cmd:"" help:"Print a new licence."`
		Replace replaceCommand       `cmd:"" help:"Print a licence in place of another, which is revoked."`
		NewList newListCommand       `cmd:"" help:"Make a revocation list that revokes nothing yet."`
		Revoke  revokeCommand        `cmd:"" help:"Add a licence to a revocation list."`
		Verify  verifyLicenceCommand `cmd:"" help:"Print what a licence allows, or why it is refused."`
	} `cmd:"" aliases:"license" help:"Licences for dedicated servers."`
	Ticket ticketCommand `cmd:"" help:"Print a ticket that lets a player into a server."`
	Audit  struct {
		Export exportAuditCommand `cmd:"" help:"Print a match's signed audit, from the store of a server that has stopped."`
		Verify verifyAuditCommand `cmd:"" help:"Print an audit, or why it is refused."`
	} `cmd:"" help:"Signed records of matches."`
	Repair struct {
		Sign   signRepairCommand   `cmd:"" help:"Print a repair for one record of one server."`
		Verify verifyRepairCommand `cmd:"" help:"Print a repair, or why it is refused."`
	} `cmd:"" help:"Signed corrections to a server's records."`
	Recording struct {
		Print     printRecordingCommand `cmd:"" help:"Print each event of a recording as a line of JSON."`
		Bandwidth bandwidthCommand      `cmd:"" help:"Print where a recording's bytes went."`
	} `cmd:"" help:"What a client received."`
	Config configCommand `cmd:"" help:"Check a server's config file and the files that it names, and print its settings."`
	Bundle struct {
		Write writeBundleCommand `cmd:"" help:"Gather a server's settings and logs, without its secrets."`
		Read  readBundleCommand  `cmd:"" help:"Print a bundle as a report."`
	} `cmd:"" help:"Support bundles."`
}

// environment holds a command's outputs and the current time, so that tests can replace them.
type environment struct {
	// stdout receives the command's result.
	stdout io.Writer
	// stderr receives warnings that are not part of the result.
	stderr io.Writer
	now    time.Time
}

// printJSON prints a value as indented JSON.
func (e environment) printJSON(value any) error {
	encoder := json.NewEncoder(e.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func newParser() *kong.Kong { return kong.Must(&commands{}, kong.Name("netctl")) }

func main() {
	parser := newParser()
	command, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	env := environment{stdout: os.Stdout, stderr: os.Stderr, now: time.Now()}
	parser.FatalIfErrorf(command.Run(env))
}
