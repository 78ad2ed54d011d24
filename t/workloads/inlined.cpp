// Functions of each kind that has an awkward name, all inlined into one.
#include <cstdlib>

#define INLINE inline __attribute__((always_inline))

static volatile long sink;

namespace {
INLINE void hidden(long value)
{
	sink = value * 3; // innermost
}
} // namespace

namespace shapes {

template <typename T> struct Box {
	T side;

	INLINE Box &operator<<(T more)
	{
		hidden(side += more); // middle
		return *this;
	}

	INLINE explicit operator bool() const
	{
		return sink > side;
	}
};

__attribute__((noinline)) long grow(long rounds)
{
	Box<long> box{ sink };
	auto step = [&](long i) __attribute__((always_inline)) { box << i; };

	for (long i = 0; i < rounds && !box; i++)
		step(i); // outermost
	return box.side;
}

} // namespace shapes

int main(int argc, char **argv)
{
	return shapes::grow(argc > 1 ? std::atol(argv[1]) : 0) < 0;
}
