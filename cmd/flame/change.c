#include "palette.h"

const unsigned change_bounds[CHANGE_BOUNDS] = { 2, 10, 25, 50 };

static const struct swatch scale[CHANGE_STEPS] = {
	{ "vanished", 0x1f5aa6 }, { "−50%", 0x5f9fe0 }, { "−25%", 0x8bbbea }, { "−10%", 0xb1d1f0 },
	{ "−2%", 0xd0e1f2 },	  { "same", 0xe3e1de }, { "+2%", 0xf8ddc4 },  { "+10%", 0xfbc197 },
	{ "+25%", 0xf8a069 },	  { "+50%", 0xf07c42 }, { "new", 0xb5400f },
};

unsigned change_step(const struct box *box, bool self)
{
	pd_weight after = self ? box->self : box->weight;
	pd_weight before = self ? box->self_before : box->before;
	pd_weight change = after > before ? after - before : before - after;
	unsigned steps = 0;

	if (!change)
		return CHANGE_NONE;
	while (steps < CHANGE_BOUNDS && change * 100 >= box->before * change_bounds[steps])
		steps++;
	if (!box->before || !box->weight)
		steps = CHANGE_NONE;
	return after > before ? CHANGE_NONE + steps : CHANGE_NONE - steps;
}

struct swatch change_swatch(unsigned step, bool negate)
{
	return (struct swatch){ scale[step].label,
				scale[negate ? CHANGE_STEPS - 1 - step : step].colour };
}

bool change_is_dark(unsigned step)
{
	return step == 0 || step == CHANGE_STEPS - 1;
}
