# shellcheck shell=sh disable=SC2154 # common.sh sets out
export npm_config_update_notifier=false npm_config_fetch_retries=1 npm_config_fetch_retry_mintimeout=500

at_hand() { node --version; }

with_npm() { npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps --engine-strict=false; }

fetch() {
	[ -f package.json ] || return 0
	case $CB_MANAGER in
	pnpm) pnpm install --ignore-scripts --ignore-pnpmfile --no-frozen-lockfile --config.manage-package-manager-versions=false ;;
	yarn) YARN_IGNORE_PATH=1 SKIP_YARN_COREPACK_CHECK=1 yarn install --ignore-scripts --ignore-engines --non-interactive ;;
	# Indexers cannot read Plug'n'Play, and this yarn reads only its own proxy variables.
	yarn-berry)
		YARN_IGNORE_PATH=1 YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_ENABLE_SCRIPTS=false \
			YARN_HTTP_PROXY=$HTTP_PROXY YARN_HTTPS_PROXY=$HTTPS_PROXY yarn install --mode=skip-build
		;;
	bun) bun install --ignore-scripts ;;
	*)
		with_npm
		return
		;;
	esac || with_npm
}

# A folder with no tsconfig.json gets one that takes in all of its code.
index() {
	for folder; do
		shift
		config=$folder/tsconfig.json
		if [ ! -f "$config" ]; then
			config=$folder/tsconfig.cb.json
			if [ -f "$folder/jsconfig.json" ]; then
				echo '{"extends": "./jsconfig.json", "compilerOptions": {"allowJs": true}}'
			else
				echo '{"compilerOptions": {"allowJs": true, "jsx": "preserve", "target": "esnext", "module": "preserve"}}'
			fi >"$config"
		fi
		set -- "$@" "$config"
	done
	emit scip-typescript index --no-progress-bar --output "$out" "$@"
}

serve() { exec typescript-language-server --stdio; }
