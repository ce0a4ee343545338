# Add to .gitlab-ci.yml, and set the CI/CD variable STEADYBENCH_URL to the address of a release
# archive for Linux.
benchmark:
  image: buildpack-deps:bookworm # any image with git, curl and what your build needs
  variables:
    SUITE: suite.yaml
    GIT_DEPTH: "0" # the base is built too, and history is put in commit order
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Builds of one branch take turns, so that each starts from the store that the last one saved.
  resource_group: benchmark-$CI_COMMIT_REF_SLUG
  cache:
    key: steadybench-$CI_COMMIT_REF_SLUG
    paths: [.steadybench]
    when: always
  before_script:
    - tools=$(mktemp -d)
    - curl -fsSL "${STEADYBENCH_URL:?set this CI/CD variable}" | tar -xz -C "$tools" steadybench
    - export PATH="$tools:$PATH"
  script:
    - |
      if [ "$CI_PIPELINE_SOURCE" = merge_request_event ]; then
        # The first is set only where HEAD is the request merged into its target.
        base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
        steadybench run "$SUITE" --commits "$base,HEAD" --runs auto --budget 30m --gate \
          --report report.html --format md > summary.md
      else
        steadybench run "$SUITE" --report report.html --format md > summary.md
        echo >> summary.md
        steadybench check --format md >> summary.md
      fi
  after_script:
    - cat summary.md
  artifacts:
    when: always
    expose_as: benchmark
    paths: [report.html, summary.md]
