package ports

import (
	"flag"
	"strings"
	"unicode"
)

// FlagNames returns the names of the command-line flags that hold the settings.
func FlagNames() Names {
	return Names{
		Bind:           "--bind",
		PublicHost:     "--net-public-host",
		Cert:           "--net-cert",
		Key:            "--net-key",
		Origins:        "--net-origins",
		WebSocket:      "--net-websocket",
		TrustedProxies: "--net-trusted-proxies",
		WebSocketUDP:   "--net-websocket-udp",
	}
}

// ListVar defines a flag that can be repeated. Each value is appended to the comma-separated list.
func ListVar(set *flag.FlagSet, list *string, name, usage string) {
	set.Func(name, usage, func(value string) error {
		*list = strings.Trim(*list+","+value, ",")
		return nil
	})
}

// SplitList splits a flag's value at commas and spaces.
func SplitList(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
