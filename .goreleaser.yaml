# goreleaser release --snapshot --clean writes archives and .deb packages to dist/.
version: 2
project_name: steadybench

before:
  hooks:
    - go run ./packaging/manual packaging/generated

builds:
  - &build
    id: linux-amd64
    targets: [linux_amd64_v1]
    main: ./cmd/steadybench
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags:
      - -s -w
      - -X steadybench/internal/cli.releaseVersion={{ .Version }}
      - -X steadybench/internal/cli.releaseCommit={{ .FullCommit }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: others
    targets: [linux_arm64_v8.0, darwin_amd64_v1, darwin_arm64_v8.0]
    skip: '{{ isEnvSet "ONLY_LINUX_AMD64" }}' # each target compiles everything anew, which CI has no time for

archives:
  - formats: [tar.gz]
    files:
      - LICENSE
      - README.md
      - docs/*
      - {src: packaging/generated/completions/*, dst: completions}
      - {src: packaging/generated/man/*, dst: man}

nfpms:
  - formats: [deb]
    maintainer: The steadybench project
    description: Measures how fast a workload is, and whether a change made it faster.
    license: MIT
    section: devel
    suggests: [adb, git, openssh-client]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/steadybench/copyright}
      - {src: docs/*, dst: /usr/share/doc/steadybench/}
      - {src: packaging/generated/man/*, dst: /usr/share/man/man1/}
      - {src: packaging/generated/completions/steadybench.bash, dst: /usr/share/bash-completion/completions/steadybench}
      - {src: packaging/generated/completions/_steadybench, dst: /usr/share/zsh/vendor-completions/_steadybench}
      - {src: packaging/generated/completions/steadybench.fish, dst: /usr/share/fish/vendor_completions.d/steadybench.fish}

changelog:
  disable: true
release:
  disable: true
