#include "event/catalog.h"

#include "event/generic.h"
#include "event/tracefs.h"

static void add_entry(struct pd_catalog *catalog, char *name, enum pd_event_kind kind)
{
	pd_vec_push(&catalog->all, (struct pd_catalog_entry){ name, kind });
}

static void add_generic(void *catalog, const char *name, uint32_t type)
{
	add_entry(catalog, pd_strdup(name),
		  type == PERF_TYPE_HARDWARE   ? PD_EVENT_HARDWARE
		  : type == PERF_TYPE_SOFTWARE ? PD_EVENT_SOFTWARE
					       : PD_EVENT_CACHE);
}

static void add_pmu(struct pd_catalog *catalog, const struct pd_pmu *pmu)
{
	struct pd_names names = pd_pmu_event_names(pmu);

	for (size_t i = 0; i < names.all.count; i++)
		add_entry(catalog, pd_format("%s/%s/", pmu->name, names.all.items[i]),
			  PD_EVENT_PMU);
	pd_names_release(&names);
}

static void add_tracepoints(struct pd_catalog *catalog, const char *tracefs)
{
	struct pd_names names = pd_tracefs_match(tracefs, "*", "*");

	for (size_t i = 0; i < names.all.count; i++) {
		*strchr(names.all.items[i], '/') = ':';
		add_entry(catalog, names.all.items[i], PD_EVENT_TRACEPOINT);
	}
	free(names.all.items);
}

void pd_catalog_load(struct pd_catalog *catalog, const struct pd_pmus *pmus, const char *tracefs)
{
	*catalog = (struct pd_catalog){ 0 };
	pd_generic_each(add_generic, catalog);
	for (size_t i = 0; i < pmus->all.count; i++)
		add_pmu(catalog, &pmus->all.items[i]);
	if (tracefs)
		add_tracepoints(catalog, tracefs);
}

void pd_catalog_release(struct pd_catalog *catalog)
{
	for (size_t i = 0; i < catalog->all.count; i++)
		free(catalog->all.items[i].name);
	free(catalog->all.items);
}
