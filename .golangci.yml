version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [depguard], path: 'test(\.go$|/)'} # tests and their helpers may import anything
  settings:
    errcheck: # a bufio.Writer keeps its first error for Flush
      exclude-functions: [(*bufio.Writer).Write, (*bufio.Writer).WriteByte, (*bufio.Writer).WriteString]
    depguard:
      rules: # a rule for each row of docs/architecture.md: only the rows below it may import its packages
        basics:
          files: ["**/internal/{atomicfile,git,lazy,shell,stats,suggest,textfile,unit}/**"]
          deny: [{pkg: steadybench/}]
        expressions:
          files: ["**/internal/**", "!**/internal/{result,analyze,extract,store,target,device,source,suite,runner,bisect,render,slurm,doctor,progress,report,compat,cli}/**"]
          deny:
            - pkg: steadybench/internal/formula
        model:
          files: ["**/internal/**", "!**/internal/{analyze,extract,store,target,device,source,suite,runner,bisect,render,slurm,doctor,progress,report,compat,cli}/**"]
          deny:
            - pkg: steadybench/internal/result
        stages:
          files: ["**/internal/**", "!**/internal/{device,source,suite,runner,bisect,render,slurm,doctor,progress,report,compat,cli}/**"]
          deny:
            - pkg: steadybench/internal/analyze
            - pkg: steadybench/internal/extract
            - pkg: steadybench/internal/store
            - pkg: steadybench/internal/target
          list-mode: lax
          allow: [steadybench/internal/extract/scan]
        inputs:
          files: ["**/internal/**", "!**/internal/{runner,bisect,render,slurm,doctor,progress,report,compat,cli}/**"]
          deny:
            - pkg: steadybench/internal/device
            - pkg: steadybench/internal/source
            - pkg: steadybench/internal/suite
        runner:
          files: ["**/internal/**", "!**/internal/{bisect,render,slurm,doctor,progress,report,compat,cli}/**"]
          deny:
            - pkg: steadybench/internal/runner
        outputs:
          files: ["**/internal/**", "!**/internal/{doctor,progress,report,compat,cli}/**"]
          deny:
            - pkg: steadybench/internal/bisect
            - pkg: steadybench/internal/render
            - pkg: steadybench/internal/slurm
        views:
          files: ["**/internal/**", "!**/internal/{compat,cli}/**"]
          deny:
            - pkg: steadybench/internal/doctor
            - pkg: steadybench/internal/progress
            - pkg: steadybench/internal/report
          list-mode: lax
          allow: [steadybench/internal/report/]
        scripts:
          files: ["**/internal/**", "!**/internal/cli/**"]
          deny:
            - pkg: steadybench/internal/compat
        wiring:
          files: ["**/internal/**"]
          deny:
            - pkg: steadybench/internal/cli
formatters:
  enable: [gofmt]
issues: {max-issues-per-linter: 0, max-same-issues: 0}
