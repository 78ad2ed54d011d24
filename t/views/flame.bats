#!/usr/bin/env bats
# pd-flame's SVG as a file. flame-browser.bats has what its scripts do.

load ../lib/helpers
load ../lib/flame

FLAMEGRAPH=${PD_FLAMEGRAPH:-/usr/share/perl5/Devel/NYTProf/flamegraph.pl}

# draw OPTION...: the small profile, into out.svg.
draw() {
	small_profile | pd-flame "$@" >out.svg
}

@test "pd-flame draws each frame as wide as its weight, on top of its caller" {
	small_profile >in.folded
	run -0 --separate-stderr pd-flame in.folded
	same "$stderr" ''
	echo "$output" >out.svg
	same "$(frames out.svg | sort -k2,2gr -k1,1g | cut -f1-3,6 | tr '\t' ' ')" \
		'16 143 1167 all (100 weight, 100.00%)
16 125 1167 app (100 weight, 100.00%)
16 107 1167 main (100 weight, 100.00%)
16 89 466.2 parse (40 weight, 40.00%)
483.2 89 641.4 render (55 weight, 55.00%)
16 71 115.8 grow (10 weight, 10.00%)
132.8 71 232.6 lex (20 weight, 20.00%)
483.2 71 291 blit (25 weight, 25.00%)
775.2 71 349.4 draw (30 weight, 30.00%)
16 53 115.8 memcpy (10 weight, 10.00%)
483.2 53 291 memcpy (25 weight, 25.00%)'
}

# bats test_tags=full
@test "pd-flame's frames and counts equal flamegraph.pl's, with each flag that changes them" {
	[ -f "$FLAMEGRAPH" ] || lacking "flamegraph.pl is not installed"
	awk -v count=300 -f "$ROOT/t/lib/flame/stacks.awk" >in.folded
	for flags in '' --reverse --inverted '--total 9000' '--factor 3'; do
		# shellcheck disable=SC2086 # the flags are several words
		pd-flame --countname bytes $flags in.folded >ours.svg
		# shellcheck disable=SC2086
		perl "$FLAMEGRAPH" --countname bytes $flags in.folded >theirs.svg
		same "$(titles ours.svg | sort)" \
			"$(grep -o '<title>[^<]*' theirs.svg | sed 's/<title>//; s/ 100%/ 100.00%/' | sort)"
	done
}

@test "pd-flame gives the same bytes however its input is ordered, split or saved" {
	draw
	small_profile | sort -r | pd-flame | cmp - out.svg
	{ printf '\xef\xbb\xbf# note\r\n\r\n' && small_profile | sed 's/ /\t/; s/$/ \r/' | head -c -1; } |
		pd-flame | cmp - out.svg
	small_profile | head -n 2 >a.folded
	small_profile | tail -n +3 | pd-flame a.folded - | cmp - out.svg
}

@test "pd-flame gives each kind of frame its own colours, and a name the same one in every graph" {
	echo 'app;main;helper_[i];script_[j];[libz.so];sys_read_[k] 1' | pd-flame >one.svg
	echo 'other;sys_read_[k];main 7' | pd-flame --hash >two.svg
	same "$(names one.svg)" 'all app main helper script [libz.so] sys_read'
	same "$(hue "$(frame one.svg main fill)")" red
	same "$(hue "$(frame one.svg script fill)")" green
	same "$(hue "$(frame one.svg sys_read fill)")" blue
	same "$(frame two.svg main fill)" "$(frame one.svg main fill)"
	same "$(frame two.svg sys_read fill)" "$(frame one.svg sys_read fill)"
	echo 'f;f_[i];f_[j];f_[k] 1' | pd-flame >marks.svg
	same "$(frame marks.svg f fill | sort -u | wc -l)" 4
	same "$(xpath one.svg '//*[@id="legend"]' | xargs)" 'user inlined JIT kernel unnamed'
}

@test "pd-flame names the unit that it is told, and never guesses samples" {
	draw
	run -1 grep -iE '<(title|text).*sample' out.svg
	draw --countname bytes
	same "$(titles out.svg | head -n 1)" 'all (100 bytes, 100.00%)'
	{
		printf '#pd 1\n#event cpu-clock nanoseconds\n'
		sample 1.0 cpu-clock 1500000 'my app' 1 1 0 'app`main;app`work'
		sample 1.1 cpu-clock 1500000 other 2 2 0 'app`main;app`work'
		echo '#end'
	} | pd-flame >out.svg
	same "$(names out.svg)" 'all my_app other main main work work'
	same "$(titles out.svg | head -n 1)" 'all (3,000,000 nanoseconds, 100.00%)'
	same "$(xpath out.svg '//*[@id="details"]')" 'cpu-clock · 3.00 ms · 2 samples'
}

@test "pd-flame draws a stream or perf script text as it draws their folded stacks" {
	for file in "$FIXTURES/stream/named.txt" "$FIXTURES/script/chains.txt"; do
		pd-flame --countname units "$file" >direct.svg
		pd-fold "$file" | pd-flame --countname units >folded.svg
		# Folded text has to spell a semicolon in a name as a colon.
		same "$(frames direct.svg | cut -f1-3,6 | tr ';' :)" "$(frames folded.svg | cut -f1-3,6 | tr ';' :)"
	done
}

@test "pd-flame draws one event of several, and names the others" {
	{
		sample 1.0 cycles 10 app 1 1 0 'app`busy'
		sample 1.1 faults 1 app 1 1 0 'app`touch'
	} >in.stream
	pd-flame in.stream >out.svg 2>messages
	same "$(names out.svg)" 'all app busy'
	contains "$(<messages)" faults
	pd-flame --event faults in.stream >out.svg
	same "$(names out.svg)" 'all app touch'
}

@test "pd-flame orders by name, by weight or by time" {
	printf '%s\n' 'b;x 1' 'a 2' 'c;y 2' 'c;z 3' 'b;x 1' 'b 1' 'b;x 1' >in.folded
	pd-flame in.folded >name.svg
	same "$(names name.svg)" 'all a b c x y z'
	pd-flame --order weight in.folded >weight.svg
	same "$(names weight.svg)" 'all c b a z y x'
	pd-flame --flamechart in.folded >time.svg
	same "$(names time.svg)" 'all b a c b x y z x x'
	same "$(frame time.svg b width | xargs)" '105.18 317.55'
	same "$(xpath time.svg '//*[@id="title"]')" 'Flame Chart'
}

@test "pd-flame --inverted hangs the graph from the top, and --reverse starts at the leaves" {
	echo 'a;b;c 1' | pd-flame --inverted >out.svg
	same "$(names out.svg)" 'c b a all'
	same "$(xpath out.svg '//*[@id="title"]')" 'Icicle Graph'
	draw --reverse
	contains "$(names out.svg)" 'all draw lex main memcpy parse render parse app blit grow main '
}

@test "pd-flame takes the flags for text, size and font" {
	draw --title 'T <1>' --subtitle 'S & s' --notes 'a -- b' --width 632 --height 30 \
		--fonttype '"Odd" Mono' --fontsize 9.5
	same "$(xpath out.svg '//*[@id="title"]')" 'T <1>'
	same "$(xpath out.svg '//*[@id="subtitle"]')" 'S & s'
	same "$(xpath out.svg '//*[name()="desc"]')" 'a -- b'
	same "$(xpath out.svg 'concat(/*/@width, " ", /*/@font-size, " ", /*/@font-family)')" \
		'632 9.5 "Odd" Mono'
	same "$(frame out.svg all width)" 599
	same "$(($(frame out.svg app y) - $(frame out.svg main y)))" 30
}

@test "pd-flame --minwidth omits frames below so many pixels or percent" {
	draw --width 1032 --minwidth 250
	same "$(names out.svg)" 'all app main parse render blit draw memcpy'
	draw --minwidth 40%
	same "$(names out.svg)" 'all app main parse render'
	printf 'wide 100000\nthin 1\n' >in.folded
	pd-flame in.folded >out.svg
	same "$(names out.svg)" 'all wide'
	pd-flame --minwidth 0 in.folded >out.svg
	same "$(names out.svg)" 'all thin wide'
}

@test "pd-flame --total leaves room for the rest, unless it is too small" {
	draw --total 400
	same "$(frame out.svg all width) $(frame out.svg app width)" '1167 291'
	run -0 --separate-stderr draw --total 99
	same "$stderr" 'pd-flame: --total is less than the sum of the counts, so it is ignored'
	same "$(frame out.svg app width)" 1167
}

@test "pd-flame takes each of flamegraph.pl's palettes and backgrounds" {
	echo 'plain;a::b;java/util/Map;lib/app.js;Perl_run;-;waker_[w];sys_[k] 1' >in.folded
	for choice in hot:plain:red mem:plain:green io:plain:blue wakeup:plain:green chain:plain:blue \
		chain:waker:green java:java/util/Map:green java:sys:red js:lib/app.js:green \
		perl:Perl_run:green red:sys:red green:plain:green blue:plain:blue aqua:plain:green \
		yellow:plain:red purple:plain:blue orange:plain:red; do
		IFS=: read -r palette name expected <<<"$choice"
		pd-flame --color="$palette" in.folded >out.svg
		same "$choice $(hue "$(frame out.svg "$name" fill)")" "$choice $expected"
		same "$(frame out.svg - fill)" '#b4b4b4'
	done
	draw --bgcolors blue
	same "$(hue "$(xpath out.svg '//*[@id="background"]/@fill')")" blue
	draw --bgcolors '#102030'
	same "$(xpath out.svg 'concat(//*[@id="background"]/@fill, " ", /*/@class)')" '#102030 dark'
}

@test "pd-flame refuses a bad option before it reads" {
	run -2 pd-flame --bgcolors '#12"><x' missing
	same "$output" "pd-flame: --bgcolors takes yellow, blue, green, grey or #rrggbb, not '#12\"><x'"
	run -2 pd-flame --width 0 missing
	same "$output" "pd-flame: --width takes a whole number from 100 to 1000000, not '0'"
	run -2 pd-flame --total lots missing
	same "$output" "pd-flame: --total takes a count, such as 12 or 1.5, not 'lots'"
	run -2 pd-flame --colors pink missing
	contains "$output" 'pd-flame: --colors takes kind|hot|'
}

@test "pd-flame adds fractional and huge counts exactly" {
	printf 'a;b 0.1\na;c 0.2\na;c 0.000000001\n' | pd-flame >out.svg
	same "$(titles out.svg | head -n 1)" 'all (0.300000001 weight, 100.00%)'
	printf 'a;b 9223372036854775807\na;c 9223372036854775807\n' | pd-flame >out.svg
	same "$(titles out.svg | sed -n 2,3p)" 'a (18,446,744,073,709,551,614 weight, 100.00%)
b (9,223,372,036,854,775,807 weight, 50.00%)'
	echo 'a 1234567' | pd-flame --factor 0.001 --countname ms >out.svg
	same "$(titles out.svg | tail -n 1)" 'a (1,234.567 ms, 100.00%)'
}

@test "pd-flame draws nothing from nothing, and says why" {
	: >empty.folded
	run -2 --separate-stderr pd-flame empty.folded
	same "$output" ''
	contains "$stderr" 'pd-flame: empty.folded: no samples'
	run -2 pd-flame --html <<<'a;b 0'
	same "$output" 'pd-flame: every weight is 0, so there is nothing to draw'
}

@test "pd-flame draws what it can of damaged input, and marks the picture incomplete" {
	printf 'a;b 3\nno count here\na;c 1\n' >in.folded
	run -2 --separate-stderr pd-flame in.folded
	contains "$stderr" 'pd-flame: in.folded:2: '
	echo "$output" >out.svg
	same "$(names out.svg)" 'all a b c'
	same "$(xpath out.svg '//*[@id="warning"]')" 'Incomplete: part of the input was left out'
	run -2 --separate-stderr pd-flame --html in.folded
	contains "$output" '<p id="warning">Incomplete'
}

@test "pd-flame fails when it cannot write" {
	small_profile >in.folded
	run -2 bash -c 'pd-flame in.folded >/dev/full'
	contains "$output" 'No space left on device'
}

@test "pd-flame draws every file of the public corpus with its whole weight, or names the bad line" {
	need_corpus
	for file in "$CORPUS"/folded/*.folded; do
		run --separate-stderr pd-flame "$file"
		echo "$file: $stderr"
		case ${file##*/} in
		empty.folded)
			same "$status $output" '2 '
			continue
			;;
		odd-lines.folded) same "$status $(grep -o 'folded:[0-9]*' <<<"$stderr" | xargs)" '2 folded:3 folded:6' ;;
		diff-before-missing-count.folded) same "$status $(grep -o 'folded:[0-9]*' <<<"$stderr")" '2 folded:3' ;;
		diff-result* | differential.folded) contains "$status $stderr" '0 pd-flame: every line has two counts' ;;
		*) same "$status $stderr" '0 ' ;;
		esac
		echo "$output" >out.svg
		xmllint --noout out.svg
		total=$(titles out.svg | sed -n '1{s/ weight.*//; s/.*[ (]//; s/,//g; p}')
		same "$(printf %.5f "$total")" \
			"$(awk '!/^#/ && $NF ~ /^[0-9.]+$/ { sum += $NF } END { printf "%.5f", sum }' "$file")"
	done
}

@test "pd-flame keeps hostile names as text in valid XML, at every width that cuts them" {
	hostile_profile >in.folded
	for width in 300 400 500 600 700 800 900 3000; do
		pd-flame --width "$width" --title ']]></svg>' --nametype '</script>' --countname '<&' in.folded >out.svg
		same "$(xpath out.svg 'count(//*[name()="script"])')" 2
	done
	same "$(xmllint --xpath '//*[name()="title"]/text()' out.svg | sed 's/ (10 .*//' | tail -n +2 | head -n 9)" \
		'\x1b[31mred\x01\x00nul
&lt;!--&amp;amp
&lt;/script&gt;&lt;script&gt;alert(1)&lt;/script&gt;
&lt;img src=x onerror='"'alert(3)'"'&gt;
]]&gt;&lt;svg onload="alert(2)"/&gt;
__proto__
bad\xff\xc0utf\xef\xbf\xbe
\xe2\x80\xaeover
日本語の関数'
}

@test "pd-flame shortens a label from its qualifiers first" {
	echo '<T as a::B>::vector::push_back 1' >in.folded
	for expected in '300:<T as a::B>::vector::push_back' 165:…vector::push_back 120:…push_back 105:push_back 100:push_b…; do
		pd-flame --width "${expected%%:*}" in.folded >out.svg
		same "$(xpath out.svg '//*[@id="f0.1"]/*[3]')" "${expected#*:}"
	done
}

@test "pd-flame draws a very deep stack without recursion" {
	{ seq 200000 | paste -sd ';' | sed 's/$/;a 1/; p; s/;a 1$/;b 1/'; } >in.folded
	ulimit -s 256
	same "$(pd-flame --order weight in.folded | grep -c '^<g id="f[0-9]')" 200003
	pd-flame --html in.folded >out.html
}

# bats test_tags=full
@test "pd-flame refuses endless samples to chart, and first counts that overflow" {
	[ -n "${PD_SANITIZED:-}" ] || ulimit -v 2000000
	run -2 timeout 300 pd-flame --flamechart < <(yes 'a 1')
	same "$output" 'pd-flame: more than 16777216 samples or stacks to keep apart; sum them with pd-fold or choose some with pd-grep'
	run -2 pd-flame --diff < <(printf 'a 18446744073709551615 1\nb 1 1\n')
	same "$output" 'pd-flame: the first counts add up to more than 2^64 - 1; scale them down'
}

@test "pd-flame takes input as differential when every line has two counts, and says so" {
	two_count_profile >in.folded
	pd-flame in.folded >detected.svg 2>messages
	same "$(<messages)" 'pd-flame: every line has two counts, so the graph is differential; --no-diff reads the first as part of a name'
	pd-flame --diff in.folded 2>&1 | cmp - detected.svg
	same "$(titles detected.svg)" 'all (440 → 520 weight, +18.18%)
app (440 → 520 weight, +18.18%)
born (0 → 40 weight, new; self 0 → 40)
gone (40 → 0 weight, vanished; self 40 → 0)
grown (100 → 160 weight, +60.00%; self 100 → 160)
outer (100 → 150 weight, +50.00%; self 50 → 50)
shrunk (100 → 70 weight, -30.00%; self 100 → 70)
steady (100 → 100 weight, +0.00%; self 100 → 100)
inner (50 → 100 weight, +100.00%; self 50 → 100)'
	same "$(frame detected.svg gone width) $(frame detected.svg born width)" '47.67 47.67'
}

@test "pd-flame keeps a number at the end of a name when some line has one count, or with --no-diff" {
	printf '%s\n' 'app_[k];worker  01 5' 'app_[k];worker 2.50 7' 'app_[k];worker 1' >in.folded
	pd-flame in.folded >out.svg 2>messages
	same "$(<messages)" ''
	same "$(titles out.svg | tail -n 3)" 'worker (1 weight, 7.69%)
worker  01 (5 weight, 38.46%)
worker 2.50 (7 weight, 53.85%)'
	head -n 2 in.folded | pd-flame --no-diff >out.svg 2>messages
	same "$(<messages)" ''
	same "$(names out.svg)" 'all app worker  01 worker 2.50'
}

@test "pd-flame points at the line of a differential file that lacks a count" {
	{ two_count_profile && echo 'app;cut 5'; } >in.folded
	run -0 --separate-stderr pd-flame in.folded
	same "$stderr" 'pd-flame: in.folded:8: one count where most lines have two, so the graph is not differential; choose with --diff or --no-diff'
	run -2 --separate-stderr pd-flame --diff in.folded
	same "$stderr" 'pd-flame: in.folded:8: --diff needs two counts; the line is left out'
	contains "$output" 'all (440 → 520 weight'
	sample 1.0 cycles 10 app 1 1 0 'app`busy' >in.stream
	run -2 pd-flame --diff in.stream
	same "$output" 'pd-flame: in.stream: --diff needs folded stacks with two counts; make them with pd-diff --folded'
}

# meaning SVG NAME: the legend's word for the colour of a frame.
meaning() {
	xpath "$1" "//*[@id='legend']/*[@fill='$(frame "$1" "$2" fill)']/following-sibling::*[1]"
}

@test "pd-flame colours a differential graph by total or self change, as its legend says" {
	two_count_profile >in.folded
	pd-flame --diff in.folded >total.svg
	pd-flame --diff --change self in.folded >self.svg
	pd-flame --diff --negate in.folded >negated.svg
	for expected in steady:same:same grown:+50%:+50% shrunk:−25%:−25% gone:vanished:vanished \
		born:new:new outer:+50%:same app:+10%:same; do
		name=${expected%%:*}
		same "$name:$(meaning total.svg "$name"):$(meaning self.svg "$name")" "$expected"
	done
	same "$(hue "$(frame total.svg grown fill)") $(hue "$(frame total.svg shrunk fill)")" 'red blue'
	same "$(hue "$(frame negated.svg grown fill)") $(meaning negated.svg grown)" 'blue +50%'
}

@test "pd-flame draws what pd-diff --folded writes" {
	printf 'a;old 4\na;both 2\n' >before.folded
	printf 'a;fresh 1\na;both 3\n' >after.folded
	pd-diff --folded before.folded after.folded | pd-flame --diff >out.svg
	same "$(for name in old fresh both; do meaning out.svg "$name"; done | xargs)" 'vanished new +50%'
}
