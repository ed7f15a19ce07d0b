version: 2
project_name: agent

before:
  hooks:
    - mkdir -p bin/completions
    - go build -o bin/agent ./cmd/agent
    - sh -c 'for shell in bash zsh fish powershell; do bin/agent completion $shell > bin/completions/agent.$shell; done'
    - sh -c 'bin/agent --man > bin/agent.1'

builds:
  - main: ./cmd/agent
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/goagent/go-agent/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "agent_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README*.md
      - docs/*
      - schemas/*.json
      - {src: bin/completions/*, dst: completions, strip_parent: true}
      - {src: bin/agent.1, dst: man, strip_parent: true}

checksum:
  name_template: checksums.txt

changelog:
  disable: true
