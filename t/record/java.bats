#!/usr/bin/env bats
# Java's frames, read from unmodified JVMs.
# bats file_tags=full

load ../lib/helpers
load ../lib/record

need_javas() {
	[ "$(uname -m)" = x86_64 ] || skip "pd reads Java's frames on x86-64 only"
	need_program java
	[ -x "$TOOLS/java11/bin/javac" ] || lacking "t/tools/java has not fetched Java"
}

setup_file() {
	met need_javas || return 0
	cd "$BATS_FILE_TMPDIR" || return
	"${CC:-cc}" -O2 -shared -fPIC -o native.so "$WORKLOADS/java/native.c"
	"$TOOLS/java11/bin/javac" -d . "$WORKLOADS/java/Scenes.java"
	chmod +x Scenes.class
}

# use VERSION: $jdk has its programs. 17 is the system's.
use() {
	need_javas
	jdk=$TOOLS/java$1/bin
	[ "$1" != 17 ] || jdk=$(dirname "$(realpath "$(command -v java)")")
	export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache # each build is large
	echo "Java $1"
}

# profile [OPTION]... COMMAND...: "folded" gets the samples that are in Java.
profile() {
	pd-record -q "$@" >stream
	pd-fold --samples stream 2>/dev/null | grep -F '_[j]' >folded
}

# The stacks in which a method of Scenes has another caller than its own, or that lack their root
# and do not say so.
false_stacks() {
	awk '{
		n = split($0, frames, ";"); before = ""; marked = 0
		for (i = 2; i <= n; i++) {
			marked = marked || frames[i] ~ /^\[(truncated|gap|unread)\]|^Interpreter/
			if (frames[i] !~ /^Scenes\.([a-z][1-3]|burn|play|main)_/)
				continue
			name = substr(frames[i], 8, index(frames[i], "_[") - 8)
			want = name == "main" ? "^$" : name == "play" ? "main" : name == "burn" ? "3" : \
				name ~ /1/ ? "play" : substr(name, 1, 1) (substr(name, 2) - 1)
			if (before !~ want && !marked)
				print
			before = name; marked = 0
		} }' folded
}

whole() {
	between "$(share '^[^;]*;[^[][^[]*;call_stub_\[j\];Scenes\.main_\[j\]([^u]|u[^n])* ' scenes)" "$1" 100
}

@test "compiled, inlined, interpreted and native frames are true in every version" {
	for version in 11 17 21 25; do
		use $version
		for tier in -XX:+TieredCompilation -Xint -XX:TieredStopAtLevel=3; do
			profile -F 2000 "$jdk/java" $tier Scenes shares,exceptions,jni,deopt 1 300 2>/dev/null
			false_stacks >>false
			cat folded >>all
			grep -F Scenes. folded >scenes
			whole 70
			for stack in 'a1_[j];Scenes.a2_[j];Scenes.a3_[j];Scenes.burn' 'e2_[j];Scenes.e3' 'd2_[j];Scenes.d3'; do
				contains "$(<scenes)" "$stack"
			done
			grep -q 'Scenes.n1_.j.;Java_Scenes_n1;spin_and_call_back[^;]*;.*;call_stub_.j.;Scenes.n2_' scenes
		done
	done
	cat false
	awk 'FILENAME == "false" { wrong += $NF } FILENAME == "all" { all += $NF }
		END { exit wrong > 1 + all / 10000 }' false all
}

# bats test_tags=alone
@test "known shares come out, and nearly every stack is whole" {
	for version in 11 17 21 25; do
		use $version
		profile -F 4000 "$jdk/java" Scenes shares 2 5000
		grep -F Scenes.play folded >scenes
		whole 98
		between "$(share 'Scenes\.a1_' scenes)" 56 64
		between "$(share 'Scenes\.b1_' scenes)" 26 34
		between "$(share 'Scenes\.c1_' scenes)" 6 14
	done
}

@test "stacks are whole and true inside the compiler's own code for strings" {
	for version in 11 17 21 25; do
		use $version
		profile -F 2000 "$jdk/java" Scenes strings 1 300
		same "$(false_stacks)" ''
		between "$(share '\[truncated\]' folded)" 0 10
		between "$(share 'Scenes\.main_' folded)" 70 100
	done
}

@test "a running JVM's names and lines are in the file, which perf reads, and need no root" {
	use 17
	become_a_stranger
	cp "$PD_BIN"/pd-record .
	background "${stranger[@]}" "$jdk/java" -XX:-UsePerfData -XX:-Inline Scenes shares,deep 60 5000
	eventually sh -c "pd-record -q -p $job sleep 0.2 | pd-fold 2>/dev/null | grep -q Scenes.a3"
	"${stranger[@]}" ./pd-record -q -p "$job" -o perf.data sleep 1
	kill -KILL "$job"
	pd-decode perf.data | pd-symbolize --lines >named
	line=$(grep -n 'int a2(' "$WORKLOADS/java/Scenes.java" | cut -d : -f 1)
	contains "$(<named)" "Scenes.a2\`Scenes.java:${line}_[j];"
	pd-fold perf.data >folded
	grep -qE 'Scenes.play_.j.(;Scenes.deep_.j.){201};Scenes.burn' folded
	need_program perf
	same "$(perf script -f -G -F tid | wc -l)" "$(samples named)"
}

@test "pd-annotate lists a method's lines" {
	use 17
	pd-record -q -o perf.data "$jdk/java" Scenes shares 0.5 5000
	run -0 --separate-stderr pd-annotate --source --source-dir "$WORKLOADS/java" Scenes.burn perf.data
	same "${lines[0]}" Scenes.burn
	contains "$output" 'for (int step = 0; step < count; step++)'
}

@test "time off the CPU has Java's frames, and --no-runtimes leaves them out" {
	use 21
	need_root
	profile --off-cpu "$jdk/java" Scenes wait 0.8 1
	contains "$(<folded)" 'Scenes.play_[j];Scenes.w1_[j];java.util.concurrent.locks.LockSupport.parkNanos_[j];'
	pd-record -q --no-runtimes "$jdk/java" Scenes shares 0.3 5000 >stream
	run -1 grep -F '[java:' stream
}

@test "with -g, frames are named where the JVM keeps frame pointers, and never invented where not" {
	use 17
	profile -g "$jdk/java" -XX:+PreserveFramePointer -XX:-Inline Scenes shares 1.5 5000
	same "$(false_stacks)" ''
	contains "$(<folded)" 'Scenes.a1_[j];Scenes.a2_[j];Scenes.a3_[j];Scenes.burn'
	profile -g "$jdk/java" -XX:-Inline Scenes shares 1 5000
	same "$(false_stacks)" ''
	contains "$(<folded)" '[truncated];Scenes.burn'
}

# bats test_tags=alone
@test "javac has whole stacks, and its hot methods are those that Flight Recorder finds" {
	use 21
	for class in $(seq 25); do
		echo "class C$class {"
		printf 'static Object m%s(java.util.List<String> a) { return a.stream().map(x -> x.length() + 1).sorted().toList(); }\n' $(seq 25)
		echo '}'
	done >All.java
	profile "$jdk/javac" -J-XX:StartFlightRecording=filename=run.jfr,settings=profile \
		-J-XX:FlightRecorderOptions=stackdepth=2048 All.java
	between "$(share '\[(truncated|gap|unread)\]' folded)" 0 10
	grep -F 'JavaCompiler.compile' folded >ours
	"$jdk/jfr" print --events ExecutionSample --stack-depth 2048 run.jfr |
		awk -v RS='ExecutionSample' '/JavaCompiler.compile/ { gsub(/[ \n]+/, ";"); print $0, 1 }' >theirs
	for method in 'JavaCompiler\.attribute' 'JavaCompiler\.generate' 'Resolve\.'; do
		difference=$(awk "BEGIN { print $(share "$method" ours) - $(share "$method" theirs) }")
		between "$difference" -20 20
	done
	between "$(share 'JavaCompiler\.attribute' ours)" 20 100
}
