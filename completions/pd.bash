# bash completion for the pd commands. Options are read from --help, where the name of an argument
# says what to offer: FILE, DIR, PID, TID, EVENT, or choices written "a|b|c".
# shellcheck shell=bash

# Each option of a command, and the name of its argument.
_pd_options() {
	"$1" --help 2>/dev/null | sed -nE '
		s/^  (-.), (--[^ ]+)( [^ ]+)?.*/\1\3\n\2\3/p
		t
		s/^(  |      )(--?[^ ]+)( [^ ]+)?.*/\2\3/p'
}

# _pd_values COMMAND ARGUMENT
_pd_values() {
	case $2 in
	EVENT*) "${1%pd-*}pd-list" --tsv 2>/dev/null | sed '1d; s/\t.*//' ;;
	PID*) printf '%s\n' /proc/[0-9]* | sed 's|.*/||' ;;
	TID*) printf '%s\n' /proc/[0-9]*/task/[0-9]* | sed 's|.*/||' ;;
	*'|'*) tr '|' '\n' <<<"$2" | sed 's/\[.*//' ;;
	esac
}

# _pd_offer WORD: keep the lines of standard input that start with the word.
_pd_offer() {
	local candidate
	while IFS= read -r candidate; do
		[[ $candidate != "$1"* ]] || COMPREPLY+=("$candidate")
	done
}

_pd() {
	local line=${COMP_LINE:0:COMP_POINT} words word option argument head i operands=0
	local -A argument_of=()

	# COMP_WORDS is split at the colons of event names, so split the line again.
	read -ra words <<<"$line"
	[[ $line != *[[:space:]] ]] || words+=('')
	word=${words[-1]}
	while read -r option argument; do
		argument_of[$option]=$argument
	done < <(_pd_options "$1")

	argument=
	for ((i = 1; i < ${#words[@]} - 1; i++)); do
		if [ -n "$argument" ]; then
			argument=
		elif [[ ${words[i]} == -?* ]]; then
			argument=${argument_of[${words[i]}]-}
		else
			operands=$((operands + 1))
		fi
	done
	if [[ $word == --*=* ]]; then
		argument=${argument_of[${word%%=*}]-}
		word=${word#*=}
	fi

	COMPREPLY=()
	if [[ $1 == *pd-record || $1 == *pd-stat ]] && ((operands)); then
		compopt -o default 2>/dev/null
	elif [[ $argument == FILE* ]]; then
		compopt -o default 2>/dev/null
	elif [[ $argument == DIR* ]]; then
		compopt -o dirnames 2>/dev/null
	elif [ -n "$argument" ]; then
		head=${word%"${word##*[,{]}"}
		_pd_offer "${word#"$head"}" < <(_pd_values "$1" "$argument")
		COMPREPLY=("${COMPREPLY[@]/#/$head}")
		# bash replaces only what follows the last colon.
		[[ $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#"${word%"${word##*:}"}"}")
	elif [[ $word == -* ]]; then
		_pd_offer "$word" < <(printf '%s\n' "${!argument_of[@]}")
	elif [[ $1 == *pd-record || $1 == *pd-stat ]] && [[ $word != */* ]]; then
		_pd_offer "$word" < <(compgen -c -- "$word")
	else
		compopt -o default 2>/dev/null
	fi
	return 0
}

complete -F _pd pd-annotate pd-archive pd-browse pd-callgraph pd-decode pd-diff pd-export pd-flame pd-fold \
	pd-grep pd-hist pd-list pd-record pd-span pd-stat pd-symbolize pd-top
