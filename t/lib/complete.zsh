# usage: zsh -f complete.zsh FUNCTIONS_DIR COMMAND_LINE
# Prints what zsh offers at the end of a command line. Completion works only on a terminal.
zmodload zsh/zpty

cat >$1/setup <<END
fpath=($1 \$fpath)
autoload -Uz compinit
compinit -uD
unsetopt auto_list
compadd() {
	local -a found
	if (( ! \${@[(I)-(O|A|D)*]} )); then
		builtin compadd -O found "\$@"
		(( ! \$#found )) || print -rl -- \$found >>$1/offered
	fi
	builtin compadd "\$@"
}
offer() {
	zle complete-word
	exit
}
zle -N offer
bindkey '^I' offer
END
: >$1/offered
zpty shell zsh -fi
zpty -w shell "source $1/setup; print ready\$?"
zpty -r shell output '*ready0*'
zpty -wn shell "$2"$'\t'
zpty -r shell >/dev/null
cat $1/offered
