# shellcheck shell=sh
# This comes before each ecosystem's script, and the call of one of its functions comes after. They run in a sandbox,
# in a project's folder. CB_STATE is a folder for that project, and CB_VERSION its toolchain's version, if it has one.
# CB_PLACE is sandbox, image or devcontainer. CB_TOOLCHAIN is set if a toolchain was installed for the project.
set -eu
mkdir -p "$CB_STATE"
out=$CB_STATE/index.scip
export CI=true NO_COLOR=1

in_use() { at_hand; }

# emit runs an indexer that writes $out, and sends that file alone to stdout.
emit() {
	rm -f "$out"
	"$@" >&2
	cat "$out"
	rm "$out"
}
