/* Binary search in a PD_VEC that is sorted by one member of its items. */
#ifndef PD_BASE_BISECT_H
#define PD_BASE_BISECT_H

#include <stddef.h>

/* How many items have that member at or below the value. */
#define pd_vec_count_up_to(vec, member, value)                                                     \
	({                                                                                         \
		size_t low_ = 0, high_ = (vec)->count;                                             \
		while (low_ < high_) {                                                             \
			size_t middle_ = low_ + (high_ - low_) / 2;                                \
			if ((vec)->items[middle_].member <= (value))                               \
				low_ = middle_ + 1;                                                \
			else                                                                       \
				high_ = middle_;                                                   \
		}                                                                                  \
		low_;                                                                              \
	})

#endif
