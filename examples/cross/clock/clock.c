#include <math.h>

long period(long hertz) { return ((__int128)1000000000 << 40) / hertz + (long)hypot(hertz, 1); }
