# For tests of tracepoints and probes. Load it after helpers.

# with_tracefs COMMAND...: run it where tracefs is mounted, which nothing else sees.
with_tracefs() {
	unshare -m sh -c 'mountpoint -q /sys/kernel/tracing || mount -t tracefs nodev /sys/kernel/tracing
		exec "$@"' sh "$@"
}

# without_tracefs COMMAND...
without_tracefs() {
	unshare -m sh -c 'umount -a -l -t tracefs,debugfs 2>/dev/null; exec "$@"' sh "$@"
}

need_tracefs() {
	need_root
	with_tracefs test -d /sys/kernel/tracing/events || lacking "tracefs cannot be mounted"
}

need_uprobes() {
	need_tracefs
	with_tracefs test -e /sys/kernel/tracing/uprobe_events || lacking "the kernel has no uprobes"
}

# build_probed OUTPUT CC_OPTION...
build_probed() {
	cc -E -x c - <<<'#include <sys/sdt.h>' >/dev/null || lacking "sys/sdt.h is not installed"
	"${CC:-cc}" -pthread -o "$@" "$WORKLOADS/probed.c"
}

# fields_of EVENT [FILE]: the named fields of each of its samples, joined by spaces.
fields_of() {
	EVENT=$1 awk -F '\t' '$2 == ENVIRON["EVENT"] {
		for (i = 9; i <= NF; i++)
			printf "%s%s", $i, i < NF ? " " : ""
		print "" }' "${2:--}"
}

# values_of KEY [FILE]: that field of each sample that has it.
values_of() {
	KEY=$1= awk -F '\t' '!/^#/ {
		for (i = 9; i <= NF; i++)
			if (index($i, ENVIRON["KEY"]) == 1)
				print substr($i, length(ENVIRON["KEY"]) + 1) }' "${2:--}"
}

# count_of EVENT [FILE]: its count in the output of pd-stat --tsv.
count_of() {
	EVENT=$1 awk -F '\t' '$1 == ENVIRON["EVENT"] { print $2 }' "${2:--}"
}
