#!/usr/bin/env bats
# pd-flame's SVG and HTML in headless Chromium and Firefox, with real clicks and keys. The steps of
# each scenario are in flame/svg.mjs and flame/html.mjs.
# bats file_tags=full

load ../lib/helpers
load ../lib/flame

# 400 stacks that are each too thin to draw, and make 2% together.
dusty_profile() {
	echo 'wide 19600'
	seq 400 | sed 's/.*/dust;&;speck 1/'
}

# Two threads for a second, in early() and then in late(), and one sample of another event.
timed_stream() {
	printf '#pd 1\n#event cpu-clock nanoseconds\n#event page-faults events\n'
	awk -v OFS='\t' 'BEGIN {
		for (i = 0; i < 100; i++) {
			time = sprintf("%.9f", 5000 + i / 100)
			stack = i < 50 ? "app`early" : "app`late"
			if (i == 20)
				print time, "page-faults", 3, "app", 10, 10, 0, "app`touch"
			print time, "cpu-clock", 1000000, "app", 10, 10, 0, stack
			print time, "cpu-clock", 1000000, "worker", 10, 11, 1, stack
		}
	}'
	echo '#end'
}

@test "the SVG shows details on hover, and zooms in and out" {
	small_profile | pd-flame --nametype Symbol: >out.svg
	in_both out.svg zoom
}

@test "the SVG searches by regex, and counts nested hits once" {
	small_profile | pd-flame >out.svg
	in_browser out.svg search
}

@test "the SVG's search counts frames too thin to draw, and zooming uncovers them" {
	dusty_profile | pd-flame >out.svg
	in_browser out.svg thin
}

@test "the SVG's script draws the same frames as pd-flame" {
	awk -v count=60 -f "$ROOT/t/lib/flame/stacks.awk" >in.folded
	sed 's/$/.25/' in.folded | pd-flame --order weight --inverted --total 900 --minwidth 2 >out.svg
	in_browser out.svg redraw
	awk '{ print; $2 = NR % 7; sub(/;[^;]* /, " "); print }' in.folded | awk '{ print $0, NR % 5 }' |
		pd-flame --diff --change self --flamechart --factor 0.5 >out.svg
	in_browser out.svg redraw
	two_count_profile | pd-flame --diff --reverse --negate >out.svg
	in_browser out.svg redraw
}

@test "the SVG's labels stay inside their frames, with and without the script" {
	awk -v count=40 -f "$ROOT/t/lib/flame/stacks.awk" | pd-flame >out.svg
	in_browser out.svg labels
}

@test "hostile names stay text in the SVG" {
	hostile_profile | pd-flame >out.svg
	in_browser out.svg hostile
}

@test "the page zooms with a way back, gives both shares, and fits the window" {
	small_profile | pd-flame --html >out.html
	in_browser out.html zoom
}

@test "the page can be walked, zoomed, ordered, inverted and copied from by keys" {
	small_profile | pd-flame --html >out.html
	in_browser out.html keys
}

@test "the page's search steps through its hits, heaviest first" {
	small_profile | pd-flame --html >out.html
	in_both out.html search
}

@test "the page's search counts, marks and reaches frames too thin to draw" {
	dusty_profile | pd-flame --html >out.html
	in_browser out.html thin
}

@test "the page's function table sorts, and leads to callers and callees" {
	small_profile | pd-flame --html >out.html
	in_browser out.html table
}

@test "the page counts a recursive function once in a stack" {
	printf 'main;walk;walk_[i];walk 3\nmain;walk;walk;leaf 1\n' | pd-flame --html >out.html
	in_browser out.html recursion
}

@test "the page keeps its view and theme in the URL, and survives a mangled one" {
	small_profile | pd-flame --html >out.html
	in_browser out.html url
}

@test "the page of a sample stream selects by time, thread and event" {
	timed_stream | pd-flame --html >out.html
	in_browser out.html time
}

@test "the page starts as the flags say" {
	small_profile | pd-flame --html --title 'T <1>' --subtitle 'S & s' --reverse --inverted \
		--order weight --total 200 --factor 2.5 --countname bytes --nametype Symbol: >out.html
	in_browser out.html flags
	printf 'b 1\na 1\nb 1\n' | pd-flame --html --flamechart >out.html
	in_browser out.html chart
}

@test "the page draws a differential graph with new and vanished stacks" {
	two_count_profile | pd-flame --html --diff >out.html
	in_browser out.html differential
}

@test "hostile names stay text in the page" {
	hostile_profile | pd-flame --html --title '</title><script>alert(4)</script>' \
		--fonttype '</style>' --notes '"><img src=x>' >out.html
	in_browser out.html hostile
}

@test "the page is right about a profile that takes several pieces of payload" {
	awk -v count=40000 -f "$ROOT/t/lib/flame/stacks.awk" >in.folded
	pd-flame --html in.folded >out.html
	between "$(grep -c '^<script class="payload"' out.html)" 2 100
	HEAVIEST_LEAF=$(awk '{ sub(/.*;/, ""); self[$1] += $2; all += $2 }
		END { for (name in self) if (self[name] > most) { most = self[name]; leaf = name }
			printf "%s %.2f%%", leaf, 100 * most / all }' in.folded) in_browser out.html wide
}

@test "the page scrolls and searches a stack 10,000 frames deep" {
	seq 10000 | paste -sd ';' | sed 's/$/ 1/' | pd-flame --html >out.html
	in_browser out.html deep
}

@test "any name as the page shows it finds that function alone, and patterns still work" {
	printf 'app;%s\n' 'map::operator[] 1' 'less::operator() 2' 'operator<< 4' '[unknown] 8' '[kernel] 16' \
		'Outer$Inner.run 32' 'lex 64' 'lexer 128' 'a.b 256' 'a_b 512' 'f(int*) 3' | pd-flame --html >out.html
	in_browser out.html names
}

@test "the page has one selection, and copies it with or without the clipboard API" {
	small_profile | pd-flame --html >out.html
	in_both out.html selection
}

@test "the browser's Back undoes a zoom and no more, and the page's Back goes on from there" {
	small_profile | pd-flame --html >out.html
	in_both out.html history
}

@test "the page and the SVG fit a phone" {
	timed_stream | pd-flame --html >out.html
	in_both out.html phone
	seq 80 | paste -sd ';' | sed 's/$/ 1/' | pd-flame >out.svg
	in_both out.svg small
}

@test "by time each thread has a lane, and the threads' shares follow the range" {
	timed_stream | awk '!/worker.*early/' | pd-flame --html >out.html
	in_both out.html lanes
}

@test "the page leaves out an interpreter's frames, and counts merged samples" {
	local loop='py`_PyEval_EvalFrameDefault'
	{
		sample - cpu-clock 3 app 1 1 - "py\`main;[jit]\`py::a_[j];$loop;[jit]\`py::b_[j];$loop;z\`deflate" merged_samples=3
		sample - cpu-clock 2 app 1 1 - 'py`main;py`collect'
	} | pd-flame --html >out.html
	in_browser out.html language
}
