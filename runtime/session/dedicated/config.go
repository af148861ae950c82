package dedicated

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/internal/loglevel"
)

// Config holds an operator's settings. Embed it in a kong command to offer each setting as a flag. A flag overrides the
// same setting in the TOML file. The help tag of each field documents that field.
type Config struct {
	File        string   `toml:"-" json:"-" name:"config" placeholder:"FILE" help:"A TOML file of these settings."`
	Name        string   `toml:"name" json:"name" help:"What players and audits know the server by."`
	Bind        string   `toml:"bind" json:"bind" placeholder:"IP" help:"Where to listen: 127.0.0.1 by default, and 0.0.0.0 is everywhere."`
	PublicHost  string   `toml:"public_host" json:"public_host" placeholder:"HOST" help:"The name or address that players reach it at."`
	Port        *int     `toml:"port" json:"port" placeholder:"N" help:"The game's UDP port: 7777 by default, and 0 is any that is free."`
	QueryPort   *int     `toml:"query_port" json:"query_port" placeholder:"N" help:"The TCP port for status and health: 7778 by default."`
	Slots       *int     `toml:"slots" json:"slots" placeholder:"N" help:"The most players: 8 by default."`
	Password    string   `toml:"password" json:"-" help:"What players must give. Other users of a machine can read a flag, so prefer the file."`
	MOTD        string   `toml:"motd" json:"motd" name:"motd" help:"A message for each player."`
	Ruleset     string   `toml:"ruleset" json:"ruleset" help:"Which of the game's rulesets to run."`
	Rules       Ruleset  `toml:"rules" json:"rules" name:"rule" placeholder:"KEY=VALUE" help:"Changes to it, which a competitive server refuses."`
	Rotation    []string `toml:"rotation" json:"rotation" placeholder:"SCENE" help:"The scenes that matches take in turn."`
	Profile     string   `toml:"profile" json:"profile" help:"community-dedicated or competitive-dedicated. The default is the best that the licence allows."`
	Licence     string   `toml:"licence" json:"licence" placeholder:"FILE" help:"A licence from the game's maker."`
	Revocations string   `toml:"revocations" json:"revocations" placeholder:"FILE" help:"The maker's list of revoked licences."`
	AuditKey    string   `toml:"audit_key" json:"audit_key" placeholder:"FILE" help:"The private key that signs match audits."`
	Store       string   `toml:"store" json:"store" placeholder:"FILE" help:"Where match logs are kept: server.db beside the config file by default."`
	Drain       string   `toml:"drain" json:"drain" placeholder:"DURATION" help:"How long a match may go on once the server is told to stop: 60s by default."`

	// The following fields and their flags start with "net", so that they cannot clash with a flag that the game
	// defines itself, such as --log-level.

	NetTicketKey      string   `toml:"ticket_key" json:"ticket_key" name:"net-ticket-key" placeholder:"FILE" help:"A public key. Only players with a ticket that it verifies, made out to this server's name, may join."`
	NetLogLevel       string   `toml:"log_level" json:"log_level" name:"net-log-level" placeholder:"LEVEL" help:"The least that is logged: debug, info, warn or error."`
	NetTLSCert        string   `toml:"tls_cert" json:"tls_cert" name:"net-tls-cert" placeholder:"FILE" help:"A certificate chain for the public host, which may be renewed while the server runs. The default is a self-signed one."`
	NetTLSKey         string   `toml:"tls_key" json:"tls_key" name:"net-tls-key" placeholder:"FILE" help:"The certificate's private key."`
	NetOrigins        []string `toml:"origins" json:"origins" name:"net-origins" placeholder:"ORIGIN" help:"The web pages that may join, such as https://example.com or https://*.example.com."`
	NetWebSocket      string   `toml:"websocket" json:"websocket" name:"net-websocket" placeholder:"URL" help:"Also take WebSockets, such as at ws://127.0.0.1:8080 behind a proxy, or wss://:443."`
	NetTrustedProxies []string `toml:"trusted_proxies" json:"trusted_proxies" name:"net-trusted-proxies" placeholder:"IP" help:"The addresses or networks of the proxies in front of the WebSocket, whose X-Forwarded-For is believed."`
	NetWebSocketUDP   string   `toml:"websocket_udp" json:"websocket_udp" name:"net-websocket-udp" placeholder:"HOST:PORT" help:"Declares that a proxy provides TLS for the WebSocket, and offers its native clients UDP at this public address of the game's port."`
}

// Load returns the complete settings. A setting that is empty in c is taken from the TOML file that c.File names, and
// a setting that is also missing from the file gets its default. The error lists every problem with the result.
func (c Config) Load() (Config, error) {
	path := c.File
	var fromFile Config
	if path != "" {
		var err error
		fromFile, err = readConfig(path)
		if err != nil {
			return c, err
		}
	}
	c = c.withFallback(fromFile).withFallback(defaultConfig(path))
	c.File = ""

	err := c.check()
	if err != nil && path != "" {
		err = fmt.Errorf("%w\nthe settings are from %s, and any flags", err, path)
	}
	return c, err
}

// defaultConfig returns the default settings for a server whose TOML file is configFile, which may be empty.
func defaultConfig(configFile string) Config {
	return Config{
		Name:      "netgen",
		Bind:      "127.0.0.1",
		Port:      new(7777),
		QueryPort: new(7778),
		Slots:     new(8),
		Store:     defaultStore(configFile),
		Drain:     "60s",
	}
}

// defaultStore returns the path of server.db beside the config file. If that file does not exist and the working folder
// has a server.db, defaultStore returns the working folder's file instead, so that a server keeps using its existing
// records.
func defaultStore(configFile string) string {
	const name = "server.db"
	beside := filepath.Join(filepath.Dir(configFile), name)
	_, besideErr := os.Stat(beside)
	_, workingErr := os.Stat(name)
	if errors.Is(besideErr, fs.ErrNotExist) && workingErr == nil {
		return name
	}
	return beside
}

// pathFields returns the settings that name a file.
func (c *Config) pathFields() []*string {
	return []*string{&c.Licence, &c.Revocations, &c.AuditKey, &c.Store, &c.NetTicketKey, &c.NetTLSCert, &c.NetTLSKey}
}

// stringFields returns every setting that is a string, apart from File.
func (c *Config) stringFields() []*string {
	return append(c.pathFields(),
		&c.Name, &c.Bind, &c.PublicHost, &c.Password, &c.MOTD, &c.Ruleset, &c.Profile, &c.Drain,
		&c.NetLogLevel, &c.NetWebSocket, &c.NetWebSocketUDP,
	)
}

// listFields returns every setting that is a list.
func (c *Config) listFields() []*[]string {
	return []*[]string{&c.Rotation, &c.NetOrigins, &c.NetTrustedProxies}
}

// withFallback returns c with each empty setting taken from fallback. Rules are merged one by one.
func (c Config) withFallback(fallback Config) Config {
	fallbackStrings := fallback.stringFields()
	for i, field := range c.stringFields() {
		*field = cmp.Or(*field, *fallbackStrings[i])
	}
	fallbackLists := fallback.listFields()
	for i, field := range c.listFields() {
		if *field == nil {
			*field = *fallbackLists[i]
		}
	}
	c.Port = cmp.Or(c.Port, fallback.Port)
	c.QueryPort = cmp.Or(c.QueryPort, fallback.QueryPort)
	c.Slots = cmp.Or(c.Slots, fallback.Slots)
	c.Rules = fallback.Rules.with(c.Rules)
	return c
}

// problems collects everything that is wrong with a config, so that the operator can fix it all in one go. It may
// hold nil errors, which [errors.Join] drops.
type problems []error

// require adds a problem with the formatted message, unless ok is true.
func (p *problems) require(ok bool, format string, args ...any) {
	if !ok {
		*p = append(*p, fmt.Errorf(format, args...))
	}
}

// add adds err as a problem with the named setting, unless err is nil.
func (p *problems) add(setting string, err error) {
	p.require(err == nil, "%s: %w", setting, err)
}

// requireLength adds a problem if the value of the named setting is longer than limit.
func (p *problems) requireLength(setting, value string, limit int) {
	p.require(len(value) <= limit, "%s has %d bytes; the limit is %d", setting, len(value), limit)
}

// check returns every problem with the values of a config whose defaults have been filled in. It reads no file.
func (c Config) check() error {
	p := problems{c.checkNetwork()}
	p.require(*c.Slots >= 1 && *c.Slots <= session.MaxSlots,
		"slots is %d; it must be from 1 to %d", *c.Slots, session.MaxSlots)
	p.requireLength("name", c.Name, limits.MaxName)
	p.requireLength("motd", c.MOTD, limits.MaxText)
	p.requireLength("password", c.Password, limits.MaxText)
	p.require(c.Password == "" || c.NetTicketKey == "",
		"password and ticket_key are both set, and a player gives only one of the two")

	badScene := func(scene string) bool { return scene == "" || len(scene) > limits.MaxText }
	p.require(!slices.ContainsFunc(c.Rotation, badScene),
		"rotation has a scene with no name, or one of over %d bytes", limits.MaxText)

	drain, err := time.ParseDuration(c.Drain)
	p.require(err == nil && drain >= 0, "drain is %q; it must be a time such as \"90s\" or \"5m\"", c.Drain)
	_, err = session.Resolve(session.DedicatedServer, true, c.Profile)
	p.add("profile", err)
	_, err = c.logger(slog.Default())
	p = append(p, err)

	for _, path := range c.pathFields() {
		p.require(!strings.ContainsFunc(*path, unicode.IsControl),
			"the path %q has a control character; %s", *path, backslashAdvice)
	}
	return errors.Join(p...)
}

// logger returns a copy of the base logger at the level in the log_level setting. If that setting is empty, it returns
// the base logger unchanged.
func (c Config) logger(base *slog.Logger) (*slog.Logger, error) {
	if c.NetLogLevel == "" {
		return base, nil
	}
	var level slog.Level
	if err := level.UnmarshalText([]byte(c.NetLogLevel)); err != nil {
		return nil, fmt.Errorf("log_level is %q; it must be debug, info, warn or error", c.NetLogLevel)
	}
	return loglevel.At(base, level), nil
}
