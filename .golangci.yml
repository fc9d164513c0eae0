version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - nilnesserr
    - nolintlint
    - reassign
    - rowserrcheck
    - unconvert
  settings:
    staticcheck:
      dot-import-whitelist:
        - github.com/pgcalf/pgcalf/tests/clients/check # the assertions of the scenarios
  exclusions:
    presets:
      - std-error-handling # the results of Close, Flush, os.Remove and printing

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
