#!/usr/bin/env bash
# What reading Python's, Java's and JavaScript's frames costs and how often it is right, beside py-spy.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

LENGTH=${PD_BENCH_SECONDS:-10}
export PD_TOOLS=${PD_TOOLS:-$ROOT/build/tools}
"$ROOT/t/tools/python"
"$ROOT/t/tools/node"
"$ROOT/t/tools/java"
"$PD_TOOLS/java21/bin/javac" -d . "$WORKLOADS/java/Scenes.java"
TOOLS=$PD_TOOLS/python-web/bin
cc -O2 -shared -fPIC -o native.so "$WORKLOADS/python/native.c"
cp "$WORKLOADS/python/scenes.py" "$WORKLOADS/languages/scenes.js" .
PYTHON=("$TOOLS/python3" scenes.py shares "$((LENGTH + 60))" 100)
NODE=("$PD_TOOLS/node22/bin/node" scenes.js shares "$((LENGTH + 60))")

cpu_nanoseconds() {
	cat "/proc/$1"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

# cost PROFILER...: with the pid of "${BUSY[@]}" after them, its share of a CPU once it has started.
cost() {
	local target profiler before
	"${BUSY[@]}" &
	target=$!
	sleep 0.5
	"$@" "$target" >python.txt 2>python.log &
	profiler=$!
	sleep 2
	before=$(cpu_nanoseconds "$profiler")
	sleep "$LENGTH"
	calculate "($(cpu_nanoseconds "$profiler") - $before) / $LENGTH / 1e7"
	kill "$target"
	wait "$profiler" || true
}

for rate_and_target in '999 3' '99 0.5'; do
	read -r rate target <<<"$rate_and_target"
	BUSY=("$PD_TOOLS/java21/bin/java" Scenes shares "$((LENGTH + 60))" 5000)
	row "Java at $rate Hz: the recorder's CPU" '' "$(cost pd-record -F "$rate" -p)" '<' "$target" '% of a CPU'
	BUSY=("${NODE[@]}")
	row "Node at $rate Hz: the recorder's CPU" '' "$(cost pd-record -F "$rate" -p)" '<' "$target" '% of a CPU'
	BUSY=("${PYTHON[@]}")
	row "Python at $rate Hz: the recorder's CPU" \
		"py-spy $(cost "$TOOLS/py-spy" record -f raw -o py-spy.txt -r "$rate" -p)%" \
		"$(cost pd-record -F "$rate" -p)" '<' "$target" '% of a CPU'
done

# judge LABEL TARGET: calls of 5 microseconds, whose native frames tell the true Python caller.
judge() {
	local all named wrong a
	pd-record -q -F 2999 "$TOOLS/python3" scenes.py shares "$LENGTH" 5 | pd-symbolize 2>python.log |
		pd-fold --samples >python.folded
	read -r all named wrong a < <(awk '{ all += $NF } /py::/ { named += $NF }
		/py::/ && match($0, /;spin_[abc]/) {
			letter = substr($0, RSTART + 6, 1); spun += $NF; a += (letter == "a") * $NF
			wrong += ($0 !~ ";py::shares:[^;]*;(.*;)?py::" letter ":") * $NF
		}
		END { print all, named, wrong + 0, 100 * a / spun }' python.folded)
	row "Python, $1: frames read" "of $all samples" "$(calculate "100 * $named / $all")" '>=' "$2" %
	row "Python, $1: wrong stacks" "of $named" "$wrong" '<=' 0 stacks
	row "Python, $1: a share of 60%" "$a%" "$(calculate "($a > 60 ? $a - 60 : 60 - $a)")" '<=' 3 points
}

# The native frames of each short-lived closure tell which it is.
judge_node() {
	local node=$PD_TOOLS/node22/bin/node all named wrong ours theirs
	pd-record -q -F 2999 "$node" scenes.js closures "$LENGTH" | pd-symbolize 2>python.log |
		pd-fold --samples >node.folded
	read -r all named wrong < <(awk '/::Builtin_(JsonParse|GlobalEncodeURIComponent)/ && /;JS:repeat |unread/ {
			all += $NF; named += !/unread/ * $NF
			wrong += (!/unread/ && $0 !~ ";JS:useClosures [^;]*;JS:" (/JsonParse/ ? "parser " : "encoder ")) * $NF
		}
		END { print all, named, wrong + 0 }' node.folded)
	row 'Node, closures: frames read' "of $all samples" "$(calculate "100 * $named / $all")" '>=' 95 %
	row 'Node, closures: wrong stacks' "of $named" "$wrong" '<=' 0 stacks
	ours=$(pd-record -q -F 2999 "$node" scenes.js shares "$LENGTH" | pd-symbolize 2>python.log | pd-fold |
		awk '/;JS:[abc] / { all += $NF; a += /;JS:a / * $NF } END { printf "%.1f", 100 * a / all }')
	"$node" --cpu-prof --cpu-prof-name=node.json scenes.js shares "$LENGTH"
	theirs=$(jq '.nodes as $nodes | def total: .hitCount + ([.children[]? as $id | $nodes[] | select(.id == $id) | total] | add // 0);
		def named(pattern): [$nodes[] | select(.callFrame.functionName | test(pattern)) | total] | add;
		1000 * named("^a$") / named("^[abc]$") | round / 10' node.json)
	row 'Node, inlined: a share of 60%' "$ours%, --cpu-prof $theirs%" \
		"$(calculate "($ours > 60 ? $ours - 60 : 60 - $ours)")" '<=' 3 points
}

judge_node
judge quiet 99
loops=()
for _ in $(seq "$(($(nproc) + 1))"); do
	sh -c 'while :; do :; done' &
	loops+=($!)
done
trap 'kill "${loops[@]}"' EXIT
judge 'all CPUs busy' 90
