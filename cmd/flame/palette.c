#include "palette.h"

enum hue {
	FLAME,
	SAND,
	STEEL,
	ASH,
	RED,
	ORANGE,
	YELLOW,
	GREEN,
	AQUA,
	BLUE,
	PURPLE,
	MEMORY,
	DISK
};

/* A name's hash picks a point between the two ends. */
static const uint32_t hue_ends[][2] = {
	[FLAME] = { 0xf4745a, 0xfcab4e },  [SAND] = { 0xfbd38d, 0xfae8a4 },
	[STEEL] = { 0x7fb2ee, 0xaab6f5 },  [ASH] = { 0xc4bfb8, 0xd2cec8 },
	[RED] = { 0xf2706b, 0xf79488 },	   [ORANGE] = { 0xf59238, 0xfbb05a },
	[YELLOW] = { 0xe8c93f, 0xf3e26e }, [GREEN] = { 0x62c48c, 0xa3d977 },
	[AQUA] = { 0x58cbc5, 0x8adfd6 },   [BLUE] = { 0x74a4f0, 0x97c2f7 },
	[PURPLE] = { 0xb592ee, 0xdba0e6 }, [MEMORY] = { 0x4fc7b0, 0x93d96e },
	[DISK] = { 0x8fa3ee, 0xb9b4f4 },
};

struct palette {
	enum hue (*choose)(const struct name *name); /* NULL if there is one hue */
	enum hue hue;
};

static bool has(const struct name *name, const char *part)
{
	return memmem(name->text.ptr, name->text.len, part, strlen(part));
}

static enum hue by_kind(const struct name *name)
{
	static const enum hue hues[KIND_COUNT] = {
		[KIND_USER] = FLAME,	[KIND_INLINED] = SAND, [KIND_JIT] = GREEN,
		[KIND_KERNEL] = STEEL,	[KIND_UNNAMED] = ASH,  [KIND_WAKER] = AQUA,
		[KIND_SEPARATOR] = ASH,
	};

	return hues[name->kind];
}

static enum hue by_waking(const struct name *name)
{
	return name->kind == KIND_WAKER ? AQUA : BLUE;
}

static enum hue for_native(const struct name *name)
{
	if (name->kind == KIND_KERNEL)
		return ORANGE;
	return has(name, "::") ? YELLOW : RED;
}

static bool is_in_java_package(struct pd_str text)
{
	static const char *const roots[] = { "java/", "javax/", "jdk/", "sun/",
					     "com/",  "org/",	"net/", "io/" };

	pd_str_skip(&text, "L");
	for (size_t i = 0; i < PD_COUNT(roots); i++)
		if (pd_str_starts(text, roots[i]))
			return true;
	return false;
}

static enum hue for_java(const struct name *name)
{
	if (name->kind == KIND_INLINED)
		return AQUA;
	if (name->kind == KIND_JIT || is_in_java_package(name->text) || has(name, ":::"))
		return GREEN;
	return for_native(name);
}

static enum hue for_javascript(const struct name *name)
{
	if (name->kind == KIND_JIT)
		return has(name, "/") ? GREEN : AQUA;
	if (has(name, "::") || !has(name, has(name, "/") ? ".js" : ":"))
		return for_native(name);
	return has(name, "/") ? GREEN : AQUA;
}

static enum hue for_perl(const struct name *name)
{
	if (!has(name, "::") && (has(name, "Perl") || has(name, ".pl")))
		return GREEN;
	return for_native(name);
}

const struct palette *palette_at(size_t position)
{
	static const struct palette palettes[] = {
		{ .choose = by_kind },	{ .hue = FLAME },
		{ .hue = MEMORY },	{ .hue = DISK },
		{ .hue = AQUA },	{ .choose = by_waking },
		{ .choose = for_java }, { .choose = for_javascript },
		{ .choose = for_perl }, { .hue = RED },
		{ .hue = GREEN },	{ .hue = BLUE },
		{ .hue = AQUA },	{ .hue = YELLOW },
		{ .hue = PURPLE },	{ .hue = ORANGE },
	};

	return &palettes[position];
}

/* From the first colour at 0 to the second at 255. */
static uint32_t mix(uint32_t from, uint32_t to, unsigned amount)
{
	uint32_t mixed = 0;

	for (int shift = 0; shift < 24; shift += 8)
		mixed |= ((from >> shift & 255) * (255 - amount) + (to >> shift & 255) * amount) /
				 255
			 << shift;
	return mixed;
}

uint32_t palette_colour(const struct palette *palette, const struct name *name)
{
	uint64_t hash = pd_hash(name->text.ptr, name->text.len);
	enum hue hue = palette->choose ? palette->choose(name) : palette->hue;

	if (name->kind == KIND_SEPARATOR)
		return 0xb4b4b4;
	return mix(mix(hue_ends[hue][0], hue_ends[hue][1], hash & 255), 0xffffff, hash >> 8 & 31);
}

struct legend legend_of(const struct graph *graph, const struct settings *settings)
{
	static const char *const labels[KIND_COUNT] = {
		[KIND_USER] = "user",	  [KIND_INLINED] = "inlined", [KIND_JIT] = "JIT",
		[KIND_KERNEL] = "kernel", [KIND_UNNAMED] = "unnamed", [KIND_WAKER] = "waker",
	};
	struct legend legend = { 0 };
	bool present[KIND_COUNT] = { 0 };

	if (graph->differential) {
		for (unsigned step = 0; step < CHANGE_STEPS; step++)
			legend.swatches[legend.count++] = change_swatch(step, settings->negate);
		return legend;
	}
	for (size_t i = 0; i < graph->names.count; i++)
		present[graph->names.items[i].kind] = true;
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		const uint32_t *ends = hue_ends[by_kind(&(struct name){ .kind = kind })];

		if (present[kind] && labels[kind] && settings->palette->choose == by_kind)
			legend.swatches[legend.count++] =
				(struct swatch){ labels[kind], mix(ends[0], ends[1], 128) };
	}
	return legend.count > 1 ? legend : (struct legend){ 0 };
}

const char *palette_theme(const char *background)
{
	unsigned long colour;

	if (!background)
		return "themed";
	colour = strtoul(background + 1, NULL, 16);
	return 3 * (colour >> 16) + 6 * (colour >> 8 & 255) + (colour & 255) < 1280 ? "dark"
										    : "light";
}
