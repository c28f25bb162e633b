version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    depguard:
      rules:
        everywhere:
          deny:
            - pkg: charm.land/lipgloss/v2/compat
              desc: importing it queries the terminal, which blocks every command
            - pkg: github.com/charmbracelet/bubbletea
              desc: v1 queries the terminal when imported; use charm.land/bubbletea/v2
            - pkg: github.com/charmbracelet/lipgloss
              desc: use charm.land/lipgloss/v2
            - pkg: github.com/alecthomas/chroma
              desc: its tables slow every start
        test-support:
          files: ["!$test", "!**/elftest/*.go", "!**/rtldtest/*.go", "!**/tracetest/*.go"]
          deny:
            - { pkg: ldtui/elf/elftest, desc: only for tests }
            - { pkg: ldtui/ptrace/rtld/rtldtest, desc: only for tests }

        # Each package may import only these of ldtui's own.
        elf:
          list-mode: lax
          files: ["**/elf/*.go", "!$test"]
          deny: &ldtui [{ pkg: ldtui/, desc: see the import rules in docs/architecture.md }]
        elf-subpackages:
          list-mode: lax
          files: ["**/elf/*/*.go", "!$test"]
          allow: [ldtui/elf]
          deny: *ldtui
        trace:
          list-mode: lax
          files: ["**/trace/*.go", "!$test"]
          deny: *ldtui
        walk:
          list-mode: lax
          files: ["**/trace/walk/*.go", "!$test"]
          allow: [ldtui/trace, ldtui/elf]
          deny: *ldtui
        explain:
          list-mode: lax
          files: ["**/trace/explain/*.go", "!$test"]
          allow: [ldtui/trace, ldtui/elf/search] # for how a loader reads its variables
          deny: *ldtui
        trace-subpackages:
          list-mode: lax
          files: ["**/trace/*/*.go", "!**/trace/walk/*.go", "!**/trace/explain/*.go", "!$test"]
          allow: [ldtui/trace, ldtui/elf/oldest] # which reads no file
          deny: *ldtui
        ptrace:
          list-mode: lax
          files: ["**/ptrace/*.go", "**/ptrace/machine/*.go", "**/ptrace/restart/*.go", "**/ptrace/inherited/*.go", "!$test"]
          allow: [ldtui/ptrace/machine, ldtui/ptrace/restart, ldtui/ptrace/inherited]
          deny: *ldtui
        relay:
          list-mode: lax
          files: ["**/ptrace/relay/*.go", "!$test"]
          allow: [ldtui/ptrace$]
          deny: *ldtui
        rtld:
          list-mode: lax
          files: ["**/ptrace/rtld/**.go", "!**/rtldtest/*.go", "!$test"]
          allow: [ldtui/ptrace$, ldtui/ptrace/machine, ldtui/ptrace/rtld/sites, ldtui/ptrace/source, ldtui/elf, ldtui/trace]
          deny: *ldtui
        rerun:
          list-mode: lax
          files: ["**/cmd/ldtui/rerun/*.go"]
          deny: *ldtui
        session:
          list-mode: lax
          files: ["**/ptrace/session/*.go", "**/ptrace/examine/*.go", "!$test"]
          allow: [ldtui/ptrace, ldtui/elf, ldtui/trace]
          deny: *ldtui
        evidence:
          list-mode: lax
          files: ["**/ptrace/evidence/**.go", "**/ptrace/source/*.go", "!$test"]
          allow: [ldtui/elf, ldtui/trace]
          deny: *ldtui
        text:
          list-mode: lax
          files: ["**/views/text/**.go", "!$test"]
          allow: [ldtui/elf, ldtui/trace]
          deny: *ldtui
        views:
          list-mode: lax
          files: ["**/views/*.go", "!$test"]
          allow: [ldtui/trace, ldtui/views/]
          deny: *ldtui
        views-subpackages:
          list-mode: lax
          files: ["**/views/*/**.go", "!$test"]
          allow: [ldtui/elf, ldtui/trace, ldtui/views]
          deny: *ldtui

    errcheck:
      exclude-functions:
        - golang.org/x/sys/unix.Close
    gocritic:
      disabled-checks: [ifElseChain]
    lll:
      line-length: 140
      tab-width: 4
    misspell:
      ignore-rules: [rela]
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

run:
  allow-parallel-runners: true
