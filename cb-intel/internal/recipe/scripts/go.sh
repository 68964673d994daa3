# shellcheck shell=sh disable=SC2154 # common.sh sets out

# The go command fetches a newer toolchain if go.mod asks for one. Only the user's own choice can go back to an older.
export GOTOOLCHAIN=auto
case ${CB_CHOSEN:+$CB_VERSION} in
*.*.* | *rc*) GOTOOLCHAIN=go$CB_VERSION ;;
*.*) GOTOOLCHAIN=go$CB_VERSION.0 ;;
esac

at_hand() { (cd / && GOTOOLCHAIN=local go env GOVERSION); }

in_use() { go env GOVERSION; }

fetch() {
	failed=0
	for module; do
		(cd "$module" && { [ -d vendor ] || go mod download; }) || failed=1
	done
	return $failed
}

index() { cd "$1" && emit scip-go index --module-version 0 --repository-remote none --output "$out"; }

serve() { exec gopls; }
