version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [teh]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
