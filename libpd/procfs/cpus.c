#include "procfs/cpus.h"

#include "base/file.h"

int pd_cpus_next(const struct pd_cpus *cpus, int cpu)
{
	for (cpu++; cpu < PD_MAX_CPUS; cpu = (cpu | 63) + 1) {
		uint64_t rest = cpus->bits[cpu / 64] >> cpu % 64;

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

int pd_cpus_count(const struct pd_cpus *cpus)
{
	int count = 0;

	for (size_t i = 0; i < PD_COUNT(cpus->bits); i++)
		count += __builtin_popcountll(cpus->bits[i]);
	return count;
}

static bool add_range(struct pd_cpus *cpus, struct pd_str range)
{
	struct pd_str start = { 0 };
	uint64_t first, last;

	pd_str_split(&range, '-', &start);
	if (!pd_str_to_u64(start, &first) || !pd_str_to_u64(range.ptr ? range : start, &last) ||
	    first > last || last >= PD_MAX_CPUS)
		return false;
	for (uint64_t cpu = first; cpu <= last; cpu++)
		cpus->bits[cpu / 64] |= (uint64_t)1 << cpu % 64;
	return true;
}

bool pd_cpus_parse(struct pd_cpus *cpus, struct pd_str list)
{
	struct pd_str range;

	if (pd_str_ends(list, "\n"))
		list.len--;
	if (!list.len)
		return true;
	while (pd_str_split(&list, ',', &range))
		if (!add_range(cpus, pd_str_trim(range)))
			return false;
	return true;
}

int pd_cpus_read(struct pd_cpus *cpus, const char *path, struct pd_error *err)
{
	struct pd_buf list = { 0 };
	int result = 0;

	if (pd_read_file(path, 1 << 16, &list) < 0)
		result = pd_fail(err, "%s: %m", path);
	else if (!pd_cpus_parse(cpus, pd_buf_str(&list)))
		result = pd_fail(err, "%s: not a list of CPUs", path);
	pd_buf_release(&list);
	return result;
}
