# shellcheck shell=sh disable=SC2154 # common.sh sets out
export VIRTUAL_ENV="$CB_STATE/venv" UV_PROJECT_ENVIRONMENT="$CB_STATE/venv" UV_LINK_MODE=copy UV_HTTP_RETRIES=1
python=$(command -v python3) || python=python3
PATH=$VIRTUAL_ENV/bin:$PATH

at_hand() { (cd / && "$python" --version); }

in_use() { "$VIRTUAL_ENV/bin/python" --version; }

# Static tools cannot follow the import hooks with which setuptools installs an editable package by default.
install() { uv pip install --config-setting editable_mode=compat "$@"; }

# The arguments are the repository's own packages. They are put on the path as they are, so that none has to be built.
fetch() {
	failed=0
	uv venv --clear --no-project --python "$CB_VERSION" "$VIRTUAL_ENV" || {
		failed=1
		uv venv --clear --no-project --python "$python" "$VIRTUAL_ENV"
	}
	if [ -f uv.lock ]; then
		uv sync --frozen --all-packages --no-install-local --python "$VIRTUAL_ENV" || failed=1
	else
		for file in requirements*.txt; do
			[ ! -f "$file" ] || install -r "$file" || failed=1
		done
		for folder; do
			for file in "$folder/pyproject.toml" "$folder/setup.py"; do
				if [ -f "$file" ]; then
					declared "$file" || failed=1
					break
				fi
			done
		done
	fi
	site=$(python -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
	for folder; do
		[ ! -d "$folder/src" ] || echo "$folder/src"
		echo "$folder"
	done >"$site/cb.pth"
	[ "$CB_PLACE" != devcontainer ] || inherit >"$site/devcontainer.pth"
	return $failed
}

# inherit lists the folders of the packages that a devcontainer has installed. Those that were fetched come before them.
inherit() {
	for each in .venv/bin/python "$python"; do
		"$each" -c 'import sys; print(*(p for p in sys.path if p.endswith("-packages")), sep="\n")' 2>/dev/null || true
	done
}

# declared installs what a manifest depends on, less the packages of the repository, whose names are in CB_OWN.
declared() {
	printf '%s\n' "$CB_OWN" >"$CB_STATE/own"
	install --no-sources --excludes "$CB_STATE/own" -r "$1"
}

# scip-python would ask pip what is installed, and there is no pip. All of the repository's code goes by the one name
# ".", so that the indexes of its projects agree. The first package loses to any other that has the same module.
describe='
import importlib.metadata, json, pathlib, sysconfig
roots = map(pathlib.Path, pathlib.Path(sysconfig.get_path("purelib"), "cb.pth").read_text().splitlines())
own = [str(file.relative_to(root)) for root in roots for file in root.rglob("*.py")]
print(json.dumps([{"name": ".", "version": "0", "files": files} for files in ([], own)] + [
    {"name": d.metadata["Name"], "version": d.version, "files": [str(f) for f in d.files or [] if f.suffix in (".py", ".pyi")]}
    for d in importlib.metadata.distributions()
]))'

index() {
	python -I -c "$describe" >"$CB_STATE/environment.json"
	emit scip-python index --project-name . --project-version 0 --environment "$CB_STATE/environment.json" --output "$out"
}

serve() { exec pyright-langserver --stdio; }
