# The real readers of pd-export's formats. Each prints "TOTAL SELF FUNCTION" lines, sorted.

MODULES=$ROOT/t/lib/export/node_modules

need_readers() {
	need_program node jq
	[ -d "$MODULES" ] || lacking "t/tools/export-readers has not been run"
}

# What the others should print for folded stacks, worked out apart from pd.
read_folded() {
	awk '{
		weight = $NF
		sub(/ [^ ]*$/, "")
		depth = split($0, frame, ";")
		for (i = 1; i <= depth; i++)
			if (seen[frame[i]] != NR) {
				seen[frame[i]] = NR
				total[frame[i]] += weight
			}
		self[frame[depth]] += weight
	}
	END { for (name in total) printf "%.0f %.0f %s\n", total[name], self[name], name }' | sort
}

pprof() {
	GOCACHE=$BATS_FILE_TMPDIR/go PPROF_TMPDIR=$PWD go tool pprof "$@"
}

# read_pprof FILE OPTION...
read_pprof() {
	pprof -top -nodefraction=0 -nodecount=0 -unit=ns "${@:2}" "$1" |
		sed -En 's/ \((partial-)?inline\)$//
			s/^ *([0-9]+)(ns)? +[^ ]+% +[^ ]+% +([0-9]+)(ns)? +[^ ]+%  /\3 \1 /p' | sort
}

check_speedscope_schema() {
	node -e '
		const [modules, file] = process.argv.slice(1);
		const ajv = new (require(modules + "/ajv"))();
		const schema = require(modules + "/speedscope/dist/release/file-format-schema.json");
		if (!ajv.validate(schema, require(file))) throw new Error(ajv.errorsText());
	' "$MODULES" "$PWD/$1"
}

# The table of speedscope's Sandwich view, for the thread that it opens at.
read_speedscope() {
	local page=$MODULES/speedscope/dist/release/index.html sandbox=()
	[ "$EUID" -ne 0 ] || sandbox=(--no-sandbox)
	printf 'speedscope.loadFileFromBase64("profile.json", "%s")' "$(base64 -w 0 "$1")" >load.js
	HOME=$PWD timeout 300 chromium --headless "${sandbox[@]}" --user-data-dir=chromium \
		--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
		--use-angle=swiftshader --enable-unsafe-swiftshader --virtual-time-budget=10000 \
		--dump-dom "file://$page#localProfilePath=$PWD/load.js&view=sandwich" 2>chromium.log |
		sed 's/<tr/\n&/g' | sed -En 's/<\/tr>.*//; s/<[^>]*>//g; s/ \([^()]*%\)/ /gp' |
		tr -d , | sort
}

# read_firefox FILE SCALE: the sum of all threads, with weights multiplied by SCALE.
read_firefox() {
	local cli=$MODULES/.bin/profiler-cli server thread status=0
	local -x PROFILER_CLI_SESSION_DIR
	PROFILER_CLI_SESSION_DIR=$(mktemp -d "$PWD/XXX")
	# "load" starts this server too, but gives up on it after half a second.
	timeout 200 node "$cli" --daemon "$PWD/$1" --session t >server.log 2>&1 3>&- &
	server=$!
	until grep -qs 'Profile loaded' "$PROFILER_CLI_SESSION_DIR/t.log"; do
		kill -0 "$server" || return
		sleep 0.1
	done
	for thread in $(jq '.threads | keys[]' "$1"); do
		node "$cli" thread functions --session t --thread "t-$thread" --limit 100000 --json ||
			status=$?
	done >functions.json
	kill "$server"
	wait "$server" || true
	jq -rs --argjson scale "$2" 'def sum(f): map(f) | add * $scale | round;
		map(.functions[]) | group_by(.name)[] |
		"\(sum(.totalSamples)) \(sum(.selfSamples)) \(.[0].name)"' functions.json | sort
	return "$status"
}
