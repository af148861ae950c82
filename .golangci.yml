version: "2"
linters:
  default: standard
  enable:
    - errorlint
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
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The QF checks suggest rewrites, and one of them would change how NaN compares.
      checks: [all, -QF*]
      dot-import-whitelist:
        - github.com/netgen-go/netgen/runtime/internal/testgame
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
