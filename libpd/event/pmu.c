#include "event/pmu.h"

#include "perf/abi.h"

#include <fnmatch.h>
static bool load_pmu(struct pd_pmu *pmu, const char *folder, const char *name)
{
	char *type_text = pd_sysfs_text("%s/%s/type", folder, name);
	uint64_t type = 0;
	bool valid = type_text && pd_str_to_u64(pd_str(type_text), &type) && type <= UINT32_MAX;

	free(type_text);
	if (!valid)
		return false;
	pmu->name = pd_strdup(name);
	pmu->path = pd_format("%s/%s", folder, name);
	pmu->type = (uint32_t)type;
	pmu->cpus = pd_sysfs_text("%s/cpus", pmu->path);
	pmu->core = pmu->cpus || type == PERF_TYPE_RAW || !strcmp(name, "cpum_cf");
	/* AMD's sampling units and Arm's have a cpumask too, but can follow a task. */
	if (!pmu->core && strncmp(name, "ibs_", 4) && strncmp(name, "arm_spe", 7)) {
		pmu->cpus = pd_sysfs_text("%s/cpumask", pmu->path);
		pmu->whole_cpu = pmu->cpus != NULL;
	}
	return true;
}

/* Intel's big cores come first, as in perf. */
static int compare_pmus(const void *left, const void *right)
{
	const struct pd_pmu *a = left, *b = right;
	int order = (b->type == PERF_TYPE_RAW) - (a->type == PERF_TYPE_RAW);

	return order ? order : strverscmp(a->name, b->name);
}

void pd_pmus_load(struct pd_pmus *pmus)
{
	char *folder = pd_format("%s/bus/event_source/devices", pd_sysfs_root());
	struct pd_names names = pd_sysfs_list("%s", folder);

	*pmus = (struct pd_pmus){ 0 };
	for (size_t i = 0; i < names.all.count; i++) {
		struct pd_pmu pmu = { 0 };

		if (!load_pmu(&pmu, folder, names.all.items[i]))
			continue;
		/* All the cores of this kind are offline. */
		if (pmu.core && pmu.cpus && !*pmu.cpus)
			pmu.core = false;
		pmus->cores += pmu.core;
		pd_vec_push(&pmus->all, pmu);
	}
	if (pmus->all.count)
		qsort(pmus->all.items, pmus->all.count, sizeof(struct pd_pmu), compare_pmus);
	pd_names_release(&names);
	free(folder);
}

void pd_pmus_release(struct pd_pmus *pmus)
{
	for (size_t i = 0; i < pmus->all.count; i++) {
		free(pmus->all.items[i].name);
		free(pmus->all.items[i].path);
		free(pmus->all.items[i].cpus);
	}
	free(pmus->all.items);
}

uint32_t pd_pmus_lbr_depth(void)
{
	struct pd_pmus pmus;
	uint64_t least = 0, depth;

	pd_pmus_load(&pmus);
	for (size_t i = 0; i < pmus.all.count; i++) {
		char *text = pd_sysfs_text("%s/caps/branches", pmus.all.items[i].path);

		if (text && pd_str_to_u64(pd_str(text), &depth) && (!least || depth < least))
			least = depth;
		free(text);
	}
	pd_pmus_release(&pmus);
	return least;
}

static bool is_numbered(struct pd_str whole, const char *stem)
{
	uint64_t number;

	return pd_str_skip(&whole, stem) &&
	       (!whole.len || (pd_str_skip(&whole, "_") && pd_str_to_u64(whole, &number)));
}

bool pd_pmu_is_called(const struct pd_pmu *pmu, const char *name)
{
	struct pd_str bare = pd_str(pmu->name);

	pd_str_skip(&bare, "uncore_");
	return !fnmatch(name, pmu->name, 0) || !fnmatch(name, bare.ptr, 0) ||
	       is_numbered(pd_str(pmu->name), name) || is_numbered(bare, name);
}

static bool describes_another_file(struct pd_str name)
{
	return pd_str_ends(name, ".scale") || pd_str_ends(name, ".unit") ||
	       pd_str_ends(name, ".per-pkg") || pd_str_ends(name, ".snapshot");
}

char *pd_pmu_event_terms(const struct pd_pmu *pmu, struct pd_str name)
{
	if (describes_another_file(name))
		return NULL;
	return pd_sysfs_text("%s/events/%.*s", pmu->path, PD_STR_ARG(name));
}

struct pd_names pd_pmu_event_names(const struct pd_pmu *pmu)
{
	struct pd_names names = pd_sysfs_list("%s/events", pmu->path);
	size_t kept = 0;

	for (size_t i = 0; i < names.all.count; i++) {
		if (describes_another_file(pd_str(names.all.items[i])))
			free(names.all.items[i]);
		else
			names.all.items[kept++] = names.all.items[i];
	}
	names.all.count = kept;
	return names;
}
