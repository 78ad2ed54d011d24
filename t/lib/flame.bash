# Shared by the tests of pd-flame.

# frames SVG: a line for each frame, as "X Y WIDTH HEIGHT FILL TITLE", with tabs between.
frames() {
	sed -n 's|^<g id="f[0-9.]*"><title>\(.*\)</title><rect x="\([^"]*\)" y="\([^"]*\)" width="\([^"]*\)" height="\([^"]*\)" fill="\([^"]*\)".*|\2\t\3\t\4\t\5\t\6\t\1|p' "$1"
}

# titles SVG: the frames' titles, row by row from the bottom, each from left to right.
titles() {
	frames "$1" | sort -t $'\t' -k2,2gr -k1,1g | cut -f6
}

# names SVG: likewise their names, on one line.
names() {
	titles "$1" | sed 's/ ([^(]*)$//' | paste -sd ' '
}

# frame SVG NAME x|y|width|height|fill: an attribute of the frames with that name.
frame() {
	frames "$1" | NAME="$2 (" awk -F '\t' -v attribute="$3" '
		BEGIN { column["x"] = 1; column["y"] = 2; column["width"] = 3; column["height"] = 4; column["fill"] = 5 }
		index($6, ENVIRON["NAME"]) == 1 { print $column[attribute]; found = 1 }
		END { exit !found }'
}

# xpath SVG EXPRESSION: as a string, after parsing the whole file as XML.
xpath() {
	xmllint --xpath "string($2)" "$1"
}

# hue COLOUR: which of red, green and blue is the strongest in "#rrggbb".
hue() {
	local red=$((16#${1:1:2})) green=$((16#${1:3:2})) blue=$((16#${1:5:2}))
	if ((red >= green && red >= blue)); then
		echo red
	elif ((green >= blue)); then
		echo green
	else
		echo blue
	fi
}

small_profile() {
	printf '%s\n' 'app;main;render;draw 30' 'app;main;parse;lex 20' 'app;main;parse;grow;memcpy 10' \
		'app;main;parse 10' 'app;main;render;blit;memcpy 25' 'app;main 5'
}

two_count_profile() {
	printf '%s\n' 'app;steady 100 100' 'app;grown 100 160' 'app;shrunk 100 70' 'app;gone 40 0' \
		'app;born 0 40' 'app;outer;inner 50 100' 'app;outer 50 50'
}

hostile_profile() {
	printf '%b 10\n' 'app;</script><script>alert(1)</script>' 'app;]]><svg onload="alert(2)"/>' \
		"app;<img src=x onerror='alert(3)'>" 'app;<!--&amp' 'app;\033[31mred\001\0000nul' \
		'app;bad\xff\xc0utf\xef\xbf\xbe' 'app;\xe2\x80\xaeover' 'app;__proto__' 'app;日本語の関数'
}

# in_browser FILE SCENARIO: run a scenario of svg.mjs or html.mjs, as the file's suffix says.
in_browser() {
	need_program chromium node
	[ -d "$ROOT/t/node_modules/playwright-core" ] || lacking "t/tools/npm has not been run"
	node "$ROOT/t/lib/flame/${1##*.}.mjs" "$@"
}

# in_both FILE SCENARIO: in Chromium, then in Firefox.
in_both() {
	need_program firefox-esr
	in_browser "$@"
	HOME=$BATS_TEST_TMPDIR PD_BROWSER=firefox-esr in_browser "$@"
}
