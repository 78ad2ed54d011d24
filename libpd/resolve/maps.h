/* The mappings of one address space. Copies share what they have in common, so a fork costs
 * nothing, and a change takes logarithmic time however many mappings a JIT compiler makes. */
#ifndef PD_RESOLVE_MAPS_H
#define PD_RESOLVE_MAPS_H

#include "resolve/image.h"

struct pd_mapping {
	uint64_t start, end;
	uint64_t offset; /* in the image, of start */
	const struct pd_image *image;
};

/* A treap by start, whose nodes are copied before a change while they are shared. */
struct pd_maps_node {
	struct pd_mapping mapping;
	struct pd_maps_node *below, *above;
	uint32_t priority, holders;
};

/* All zeroes is empty. */
struct pd_maps {
	struct pd_maps_node *root;
};

/* The mapping replaces what it overlaps. One with no image only removes that. */
void pd_maps_put(struct pd_maps *maps, const struct pd_mapping *mapping);
struct pd_maps pd_maps_copy(const struct pd_maps *maps);
/* Leaves them empty. */
void pd_maps_release(struct pd_maps *maps);

static inline bool pd_mapping_holds(const struct pd_mapping *mapping, uint64_t address)
{
	return address - mapping->start < mapping->end - mapping->start;
}

/* NULL if there is none. It lives until the maps change. */
static inline const struct pd_mapping *pd_maps_find(const struct pd_maps *maps, uint64_t address)
{
	const struct pd_maps_node *node = maps->root;

	while (node && !pd_mapping_holds(&node->mapping, address))
		node = address < node->mapping.start ? node->below : node->above;
	return node ? &node->mapping : NULL;
}

#endif
