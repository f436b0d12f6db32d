#!/bin/bash
# One step of the day, in the current project. Its errors join its output, which leaves standard error to c3.
# usage: steps.sh LANGUAGE STEP
# Each projects/LANGUAGE.sh defines set_up_hooks, install, build, check, serve, format and edit.
set -euo pipefail
exec 2>&1

# fetch_from COMMAND...: starts a server, which prints its address once it listens, and uses it.
fetch_from() {
  exec 3< <(exec "$@")
  server=$!
  trap 'kill $server' EXIT
  read -r -u 3 address
  curl -fsS "$address/settings"
  for number in 0 1 2; do
    curl -fsS -H 'Content-Type: application/json' -d '{"name": "Lamp", "cents": 1250, "count": 3}' "$address/item$number"
    curl -fsS "$address/item$number"
  done
}

# commit_edit NUMBER: leaves that module badly formatted, so that the hook has something to refuse.
commit_edit() {
  edit "$1"
  git add -A
  if git commit -m "Change item $1"; then
    echo "The hook let an unformatted file through."
    return 1
  fi
  format
  git commit -am "Change item $1"
  git verify-commit HEAD
}

commit() {
  commit_edit 0
  git status --short
}

branch() {
  git switch -c feature
  commit_edit 1
  git switch main
  echo "A line for later." >>README.md
  git stash
  git stash pop
  git commit -am "Add to the README"
  git rebase main feature
  git switch main
  git merge --no-ff -m "Merge the feature" feature
  git branch -d feature
}

# A worktree has no dependencies installed, and so commits without the hook.
temporary_worktree() {
  folder=$(mktemp -d /tmp/day.XXXXXX)
  git worktree add -q "$folder/review" -b review
  echo "Reviewed." >"$folder/review/REVIEW.md"
  git -C "$folder/review" add -A
  git -C "$folder/review" commit --no-verify -m "Review"
  git worktree remove "$folder/review"
  rmdir "$folder"
}

add_worktree() {
  git worktree add .claude/worktrees/task -b task
}

use_worktree() {
  cd .claude/worktrees/task
  edit 2
  git add -A
  git commit --no-verify -m "Change item 2"
}

remove_worktree() {
  git merge --no-edit task
  git worktree remove .claude/worktrees/task
  git branch -d task
}

# shellcheck disable=SC1090 # the project's own steps
. "$(dirname -- "$0")/projects/$1.sh"
"$2"
