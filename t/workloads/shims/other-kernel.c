/* Preloaded, this makes perf_event_open refuse what other kernels and CPUs do, as named in $REFUSE.
 * A hardware event that gets through is opened as cpu-clock, and logged to standard error. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf/abi.h"

enum {
	IBS_TYPE = 11
};

static bool is(const char *name)
{
	const char *names = getenv("REFUSE");

	return names && strstr(names, name);
}

/* In the order of the kernel's checks. */
static int refusal(const struct perf_event_attr *attr, int tid, int group)
{
	bool hardware = attr->type != PERF_TYPE_SOFTWARE;

	if (is("linux-5.1") && attr->read_format & PERF_FORMAT_LOST)
		return EINVAL;
	if (is("linux-5.10") && (attr->build_id || attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT))
		return EINVAL;
	if (is("paranoid"))
		return EACCES;
	if (is("big.little") && attr->type == PERF_TYPE_HARDWARE &&
	    attr->config >> PERF_PMU_TYPE_SHIFT)
		return ENOENT;
	if (is("apple") && hardware && !attr->exclude_guest)
		return EOPNOTSUPP;
	if (is("ibs") && attr->type == IBS_TYPE && (tid >= 0 || attr->exclude_guest))
		return EINVAL;
	if (is("precise-2") && attr->precise_ip > 2)
		return EOPNOTSUPP;
	return is("groups") && hardware && group >= 0 ? EINVAL : 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
	long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr attr;
	long word[6];
	va_list args;
	int code;

	va_start(args, number);
	for (int i = 0; i < 6; i++)
		word[i] = va_arg(args, long);
	va_end(args);
	if (number != SYS_perf_event_open)
		return real(number, word[0], word[1], word[2], word[3], word[4], word[5]);
	attr = *(struct perf_event_attr *)word[0];
	code = refusal(&attr, (int)word[1], (int)word[3]);
	if (code) {
		errno = code;
		return -1;
	}
	if (attr.type != PERF_TYPE_SOFTWARE) {
		fprintf(stderr,
			"opened config=%#llx cpu=%d precise=%d no-guest=%d lost=%d grouped=%d\n",
			attr.config, (int)word[2], attr.precise_ip, attr.exclude_guest,
			!!(attr.read_format & PERF_FORMAT_LOST), (int)word[3] >= 0);
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = attr.config1 = attr.precise_ip = attr.branch_sample_type = 0;
		attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	}
	return real(number, &attr, word[1], word[2], word[3], word[4]);
}
