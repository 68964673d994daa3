#!/bin/sh
# What cb mcp does in a box. The first argument picks a function, and nothing of an agent's is ever part of this text.
#
# An agent may write files unasked but not run commands. So it cannot write git's own files or any outside the checkout,
# and git runs no hook here, since the settings of many projects put those in the tree.
set -eu
export GIT_NO_REPLACE_OBJECTS=1 GIT_LITERAL_PATHSPECS=1 GIT_OPTIONAL_LOCKS=0 GIT_TERMINAL_PROMPT=0 LC_ALL=C

git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor=false "$@"; }
fail() { printf '%s\n' "$1" >&2; exit 1; }
in_checkout() { test -e .git || fail 'the box has no git checkout; make one with git init, through run_in_repository'; }

# Sets target to where a path leads.
resolve() {
	target=$(realpath -m -- "$1")
	case $target/ in
	*/.git/*) fail "$1 is among git's own files; use the git tools" ;;
	"$(pwd -P)"/?*) ;;
	*) fail "$1 leads out of the checkout; give a path within it" ;;
	esac
	test "${1%/}" = "$1" || fail "$1 is not a file; write one in it, which makes the directory"
	test ! -e "$target" || test -f "$target" || fail "$1 is not a file; give the path of one"
}

do_read() {
	resolve "$1"
	test -e "$target" || fail "there is no file $1; write_file makes one"
	cat -- "$target"
}

# write PATH SIZE [DIGEST]: all of the input or none, and only over the content that has that digest.
do_write() {
	resolve "$1"
	mkdir -p -- "${target%/*}"
	new=$(mktemp -- "${target%/*}/.cb-XXXXXX")
	trap 'rm -f -- "$new"' EXIT
	cat >"$new"
	test "$(wc -c <"$new")" -eq "$2" || fail 'the content did not all arrive, so nothing was written; try again'
	if test $# -gt 2 && test "$(sha256sum <"$target")" != "$3  -"; then
		fail "$1 changed during the edit, so nothing was written; read it again"
	fi
	if test -e "$target"; then chmod --reference="$target" -- "$new"; else chmod '=rw' -- "$new"; fi
	mv -fT -- "$new" "$target"
}

# Prints five lines: the branch, its commit, a commit of the working tree, origin's default branch and its commit. Any of
# them but the third may be empty. Then come the commits at which a shallow history ends. The index is left as it is.
do_snapshot() {
	in_checkout
	scratch=$(mktemp -d)
	trap 'rm -rf -- "$scratch"' EXIT
	index=$(git rev-parse --git-path index)
	test ! -e "$index" || cp -p -- "$index" "$scratch/index"
	GIT_INDEX_FILE=$scratch/index git add --all >&2 ||
		fail 'the read tools need a working tree that git can add; mend that with run_in_repository, or have git ignore it'
	tree=$(GIT_INDEX_FILE=$scratch/index git write-tree)
	head=$(git rev-parse --quiet --verify HEAD) || :
	work=$head
	if test -z "$head" || test "$tree" != "$(git rev-parse "$head^{tree}")"; then
		# With a fixed author and date, the same files make the same commit.
		date=$(test -n "$head" && git log -1 --no-show-signature --format='@%ct +0000' "$head" -- || echo '@0 +0000')
		work=$(GIT_AUTHOR_DATE=$date GIT_COMMITTER_DATE=$date GIT_AUTHOR_NAME=cb GIT_COMMITTER_NAME=cb GIT_AUTHOR_EMAIL=cb@box \
			GIT_COMMITTER_EMAIL=cb@box git commit-tree --no-gpg-sign ${head:+-p "$head"} -m 'Uncommitted work' "$tree")
	fi
	printf '%s\n' "$(git symbolic-ref --quiet HEAD)" "$head" "$work" \
		"$(git symbolic-ref --quiet refs/remotes/origin/HEAD)" "$(git rev-parse --quiet --verify refs/remotes/origin/HEAD)"
	cat -- "$(git rev-parse --git-path shallow)" 2>/dev/null || :
}

# pack COMMIT... ^COMMIT...: an exclusion that the box lacks is passed over.
do_pack() {
	for commit; do
		if git cat-file -e "${commit#^}" 2>/dev/null; then echo "$commit"; fi
	done | git pack-objects --quiet --revs --thin --delta-base-offset --stdout ||
		fail "the read tools need all of the checkout's history; fetch what it lacks with run_in_repository"
}

do_status() {
	in_checkout
	git status --porcelain=v1 -z --branch --untracked-files=all
}

# commit NAME [PATH...], with the message as input. NAME signs it if git knows nobody. Prints the commit.
do_commit() {
	in_checkout
	git config user.name >/dev/null || export GIT_AUTHOR_NAME="$1" GIT_COMMITTER_NAME="$1"
	git config user.email >/dev/null || export GIT_AUTHOR_EMAIL=agent@cb.invalid GIT_COMMITTER_EMAIL=agent@cb.invalid
	shift
	git add --all -- "$@" >&2
	git commit --quiet --file=- -- "$@" >&2
	git rev-parse HEAD
}

verb=$1
shift
"do_$verb" "$@"
