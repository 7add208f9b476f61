name: tl-lint
description: Check Tensile and TensileLite GEMM libraries, and annotate the pull request.
branding:
  icon: check-circle
  color: red

inputs:
  paths:
    description: The files and folders to check, one a line.
    default: .
  changed-since:
    description: Check only what differs from the merge base with this revision. It needs the history.
    default: ""
  args:
    description: More options, separated by white space. No shell reads them, so quotes have no effect.
    default: ""
  sarif-file:
    description: Also write SARIF to this file.
    default: ""
  diff:
    description: With summary, describe the change to logic in the job's summary. With comment, also in a comment on the pull request. It needs changed-since.
    default: "false"
  token:
    description: The token that writes the comment. It needs `pull-requests` to be `write`.
    default: ${{ github.token }}
  install:
    description: With wheel, take the released wheel. With true, build this action's source. With false, tl-lint must be on the PATH.
    default: "true"

runs:
  using: composite
  steps:
    - name: Install the wheel
      if: inputs.install == 'wheel'
      shell: bash
      run: |
        version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
        pipx install --pip-args=--only-binary=tl-lint "tl-lint==$version"

    - name: Identify the source
      id: source
      if: inputs.install == 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock build.rs crates src schemas -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/tl-lint/bin" >> "$GITHUB_PATH"

    - name: Restore the binary
      id: cache
      if: inputs.install == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tl-lint
        key: tl-lint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - name: Build tl-lint
      if: inputs.install == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path . --root "$RUNNER_TEMP/tl-lint"

    # Saved at once, since a job that fails on a finding saves nothing at its end.
    - name: Save the binary
      if: inputs.install == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tl-lint
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # Before the check, which ends the action on a finding.
    - name: Describe the change
      if: inputs.diff != 'false'
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        DIFF: ${{ inputs.diff }}
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        if [ -z "$CHANGED_SINCE" ] || [[ $DIFF != summary && $DIFF != comment ]]; then
          echo '::error::diff must be false, summary or comment, and needs changed-since'
          exit 2
        fi
        report=$(mktemp)
        command=(tl-lint diff --format markdown --output "$report" --merge-base "$CHANGED_SINCE" --)
        while IFS= read -r path; do
          if [ -n "$path" ]; then command+=("$path"); fi
        done <<< "$PATHS"
        # Status 1 is a file that cannot be read, which the report names.
        "${command[@]}" || [ $? = 1 ]
        cat "$report" >> "$GITHUB_STEP_SUMMARY"
        if [ "$DIFF" != comment ] || [ -z "$PULL_REQUEST" ]; then exit 0; fi

        post() {
          local issues="repos/$GITHUB_REPOSITORY/issues" known
          known=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq \
            '.[] | select(.user.type == "Bot" and (.body | startswith("## tl-lint diff"))) | .id') || return
          if [ -n "$known" ]; then
            gh api --silent --method PATCH "$issues/comments/${known%%$'\n'*}" --field "body=@$report"
          elif ! grep -qx 'No changes.' "$report"; then
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$report"
          fi
        }
        post || echo '::warning::The comment was not posted. The token must be able to write to pull requests, which one for a fork cannot.'

    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        summary=$(mktemp)
        command=(tl-lint --format github --also-write "markdown=$summary")
        if [ -n "$CHANGED_SINCE" ]; then command+=("--changed-since=$CHANGED_SINCE"); fi
        if [ -n "$SARIF_FILE" ]; then command+=(--also-write "sarif=$SARIF_FILE"); fi
        set -f
        for word in $ARGS; do command+=("$word"); done
        command+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then command+=("$path"); fi
        done <<< "$PATHS"
        status=0
        "${command[@]}" || status=$?
        cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
