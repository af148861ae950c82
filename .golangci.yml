version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - lll
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Printing to a terminal or a buffer; a file's writer reports on Flush or Close.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # Closing what was only read from.
        - (*os.File).Close
        - (net.PacketConn).Close
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The QF checks suggest rewrites, and one of them would change how NaN compares.
      checks: [all, -QF*]
      dot-import-whitelist:
        - github.com/netgen-go/netgen/runtime/internal/testing/harness
        - github.com/netgen-go/netgen/runtime/internal/testing/testgame
  exclusions:
    rules:
      # A struct tag and a line of an Example's output cannot be wrapped.
      - linters: [lll]
        source: '`.*help:"'
      - linters: [lll]
        path: example_test\.go
        source: '^\t// '
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
