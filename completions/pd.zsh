#compdef pd-annotate pd-archive pd-browse pd-callgraph pd-decode pd-diff pd-export pd-flame pd-fold pd-grep pd-hist pd-list pd-record pd-span pd-stat pd-symbolize pd-top
# Options are read from --help, where the name of an argument says what to offer: FILE, DIR, PID,
# TID, EVENT, or choices written "a|b|c".

_pd_events() {
	local -a events=(${${${(f)"$(pd-list --tsv 2>/dev/null)"}[2,-1]}%%$'\t'*})
	compset -P '*[,{]'
	compadd -a events
}

_pd_tasks() {
	local -a tasks=(${~1}(N:t))
	compset -P '*,'
	compadd -a tasks
}

_pd_program() {
	if [[ $PREFIX == */* ]]; then
		_files
	else
		_path_commands
	fi
}

local line letter name argument help action MATCH MBEGIN MEND
local -a specs match mbegin mend
local text="$(${(Q)words[1]} --help 2>/dev/null)"

# The help of a long option starts on the next line.
for line in ${(f)${text//$'\n'         /  }}; do
	[[ $line =~ '^  (-[^-]|  )(, |  )?(--[^ ]+)?( [^ ]+)?  +(.*)$' ]] || continue
	letter=${match[1]// /} name=$match[3] argument=${match[4]# }
	help=${match[5]//(#m)[][:\\]/\\$MATCH}
	case $argument in
	FILE*) action=_files ;;
	DIR*) action='_files -/' ;;
	EVENT*) action='{_pd_events}' ;;
	PID*) action='{_pd_tasks "/proc/<->"}' ;;
	TID*) action='{_pd_tasks "/proc/<->/task/<->"}' ;;
	*'|'*) action="(${(@)${(s:|:)argument}%%\[*})" ;;
	*) action=' ' ;;
	esac
	action=${argument:+:${argument//:/\\:}:$action}
	[[ -z $letter ]] || specs+=("*$letter${argument:++}[$help]$action")
	[[ -z $name ]] || specs+=("*$name${argument:+=}[$help]$action")
done

case $service in
pd-record | pd-stat) _arguments -s -S $specs '(-)1:command:_pd_program' '*::argument:_normal' ;;
*) _arguments -s -S $specs '*:file:_files' ;;
esac
