# Copy this file to .github/workflows/ in the repository that holds your Compositions.
name: Preview Compositions

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: preview-${{ github.ref }}
  cancel-in-progress: true

env:
  # The folder with your Compositions, XRDs, EnvironmentConfigs and XRs or claims.
  MANIFESTS: .
  # Use the release that your cluster runs.
  PROGRAM: github.com/function-versioned/function-versioned@latest

defaults:
  run:
    shell: bash

jobs:
  preview:
    runs-on: ubuntu-24.04
    steps:
      # This checks out the pull request merged into its base branch. The first parent of that commit is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Install
        run: go install "$PROGRAM"

      - name: Compare with the base branch
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          mkdir -p "$RUNNER_TEMP/base/$MANIFESTS"
          status=0
          function-versioned diff "$RUNNER_TEMP/base/$MANIFESTS" --to-state "$MANIFESTS" -o markdown \
            >"$RUNNER_TEMP/comment.md" || status=$?
          # The comment on an earlier push must not go on saying that all is well.
          [[ -s $RUNNER_TEMP/comment.md ]] || echo "The preview could not be made. The job's log says why." >"$RUNNER_TEMP/comment.md"
          cat "$RUNNER_TEMP/comment.md" >>"$GITHUB_STEP_SUMMARY"
          # 3 means that something differs, which is what the comment is for.
          [[ $status == 0 || $status == 3 ]]

      # A pull request from a fork gets a token that cannot comment. Its preview is in the job's summary.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          # All workflows comment as one user, so this one finds its own comment by a hidden first line.
          export MARK="<!-- function-versioned ${GITHUB_WORKFLOW_REF%@*} $MANIFESTS -->"
          { echo "$MARK"; cat "$RUNNER_TEMP/comment.md"; } >"$RUNNER_TEMP/body.md"
          ids=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" |
            jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id')
          if [[ -n $ids ]]; then
            gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${ids%%$'\n'*}" --field "body=@$RUNNER_TEMP/body.md"
          else
            gh api --silent --method POST "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/body.md"
          fi

      - name: Lint
        if: ${{ !cancelled() }}
        run: function-versioned lint "$MANIFESTS" -o github

      # The command fails if it finds no test, so this step first looks for one.
      - name: Test
        if: ${{ !cancelled() }}
        run: |
          if git grep -q CompositionTest -- "$MANIFESTS/*.yaml" "$MANIFESTS/*.yml" "$MANIFESTS/*.json" ':!.github'; then
            function-versioned test "$MANIFESTS" -o github
          fi
