/* Weights, in billionths of the event's unit: folded text may have fractional counts, and these add
 * up exactly. The reader refuses input whose total passes 2^64 - 1 whole units, so no sum of what
 * it returned overflows, and the whole part of any such sum fits 64 bits. */
#ifndef PD_TEXT_WEIGHT_H
#define PD_TEXT_WEIGHT_H

#include "base/buf.h"

typedef unsigned __int128 pd_weight;

#define PD_WEIGHT_ONE ((pd_weight)1000000000)
#define PD_WEIGHT_MAX (UINT64_MAX * PD_WEIGHT_ONE)

static inline double pd_weight_to_double(pd_weight weight)
{
	return (double)weight / (double)PD_WEIGHT_ONE;
}

/* 0 if the whole is 0. */
static inline double pd_weight_percent(pd_weight part, pd_weight whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

/* Digits with an optional fraction, rounded to nine places. Seconds parse to nanoseconds too. */
bool pd_weight_parse(struct pd_str text, pd_weight *weight);

/* With no fraction if it is whole, else with no trailing zeroes. */
void pd_buf_add_weight(struct pd_buf *out, pd_weight weight);

#endif
