version: "2"

run:
  build-tags: [browser, slurm]
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/gomlx/gomlx/core/graph
  exclusions:
    rules:
      # GoMLX's operations read as formulas when dot-imported.
      - linters: [revive]
        text: "^dot-imports:"
        source: "github.com/gomlx/gomlx/core/graph"

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
